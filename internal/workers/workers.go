// Package workers runs one short job after another over a fixed range of items.
//
// A step of a batch lasts about as long as waking a thread does. So the caller
// works too, helpers stay awake for a moment between jobs, and each worker
// starts on the same items every time, which are still in its cache.
package workers

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"
)

const (
	// worthSharing is the least work for which helpers are woken.
	worthSharing = 30 * time.Microsecond
	// spinTime is how long a worker polls before it sleeps.
	spinTime = 150 * time.Microsecond
	// chunksPerLane trades even finishing times against contention.
	chunksPerLane = 32
)

// Job handles one item. Worker is below Threads, and runs one item at a time.
type Job func(worker, item int)

// ChunkJob handles the items from one up to another, for a job that can do some
// of its work for many at once.
type ChunkJob func(worker, from, to int)

// lane is the part of the range that one worker starts on.
type lane struct {
	next       atomic.Int64
	start, end int
	wake       chan struct{}
	_          [96]byte // keeps the counters on separate cache lines
}

// Pool is a set of workers. Only one goroutine may use it at a time.
type Pool struct {
	lanes        []lane
	items, chunk int
	job          ChunkJob
	unfinished   atomic.Int64
	finished     chan struct{}
	fault        atomic.Pointer[string]
}

// New starts threads-1 helpers for jobs over the items 0 to items-1.
func New(threads, items int) *Pool {
	threads = max(1, min(threads, items))
	p := &Pool{
		lanes:    make([]lane, threads),
		items:    items,
		chunk:    max(1, items/threads/chunksPerLane),
		finished: make(chan struct{}, 1),
	}
	for i := range p.lanes {
		l := &p.lanes[i]
		l.start, l.end = i*items/threads, (i+1)*items/threads
		l.next.Store(int64(l.end))
		l.wake = make(chan struct{}, 1)
	}
	for worker := 1; worker < threads; worker++ {
		go func() {
			for await(p.lanes[worker].wake) {
				p.work(worker)
			}
		}()
	}
	return p
}

// Threads is the number of workers, the caller included.
func (p *Pool) Threads() int { return len(p.lanes) }

// Items is the size of the range.
func (p *Pool) Items() int { return p.items }

// Lane gives the items that a worker starts on.
func (p *Pool) Lane(worker int) (from, to int) { return p.lanes[worker].start, p.lanes[worker].end }

// Close ends the helpers.
func (p *Pool) Close() {
	for i := range p.lanes {
		close(p.lanes[i].wake)
	}
}

// Run does the job for every item. A panic in any worker is raised here.
func (p *Pool) Run(job Job) { p.share(job.Chunked()) }

// Routine is a job that is done again and again, and may be too short to share.
type Routine struct {
	Job   ChunkJob
	short bool // last time
}

// Repeat is Run for a routine. It allocates nothing.
func (p *Pool) Repeat(r *Routine) {
	if len(p.lanes) == 1 {
		r.Job(0, 0, p.items)
		return
	}
	start, threads := time.Now(), 1
	if r.short {
		r.Job(0, 0, p.items)
	} else {
		p.share(r.Job)
		threads = len(p.lanes)
	}
	r.short = time.Since(start)*time.Duration(threads) < worthSharing
}

// Chunked makes the job into one that takes chunks.
func (job Job) Chunked() ChunkJob {
	return func(worker, from, to int) {
		for item := from; item < to; item++ {
			job(worker, item)
		}
	}
}

func (p *Pool) share(job ChunkJob) {
	if len(p.lanes) == 1 {
		job(0, 0, p.items)
		return
	}
	p.job = job
	p.unfinished.Store(int64(p.items))
	for i := range p.lanes {
		l := &p.lanes[i]
		l.next.Store(int64(l.start))
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
	p.work(0)
	await(p.finished)
	if fault := p.fault.Swap(nil); fault != nil {
		panic(*fault)
	}
}

// work empties the worker's own lane, then the others'.
func (p *Pool) work(worker int) {
	done := 0
	for i := range p.lanes {
		l := &p.lanes[(worker+i)%len(p.lanes)]
		for {
			from := int(l.next.Add(int64(p.chunk))) - p.chunk
			if from >= l.end {
				break
			}
			to := min(from+p.chunk, l.end)
			p.runChunk(worker, from, to)
			done += to - from
		}
	}
	if done > 0 && p.unfinished.Add(int64(-done)) == 0 {
		p.finished <- struct{}{}
	}
}

func (p *Pool) runChunk(worker, from, to int) {
	defer func() {
		if cause := recover(); cause != nil {
			fault := fmt.Sprintf("%v\n%s", cause, debug.Stack())
			p.fault.Store(&fault)
		}
	}()
	p.job(worker, from, to)
}

// await polls for a signal before it blocks. It returns false once closed.
func await(signal chan struct{}) bool {
	for start := time.Now(); len(signal) == 0 && time.Since(start) < spinTime; {
		Yield()
	}
	_, open := <-signal
	return open
}
