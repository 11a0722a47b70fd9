package workers

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestEveryItemIsDoneOnce(t *testing.T) {
	for _, items := range []int{1, 2, 7, 1000} {
		pool, counts := New(3, items), make([]int, items)
		for round := 1; round <= 200; round++ {
			pool.Run(func(_, item int) { counts[item]++ })
			for item, count := range counts {
				if count != round {
					t.Fatalf("item %d of %d was done %d times in %d rounds", item, items, count, round)
				}
			}
		}
		pool.Close()
	}
}

func TestAHelpersPanicReachesTheCaller(t *testing.T) {
	pool := New(2, 2)
	defer pool.Close()
	defer func() {
		if cause := recover(); !strings.HasPrefix(fmt.Sprint(cause), "broken") {
			t.Errorf("recovered %v", cause)
		}
	}()
	helperRan := make(chan struct{}, 2)
	pool.Run(func(worker, _ int) {
		if worker == 0 {
			<-helperRan
			return
		}
		helperRan <- struct{}{}
		panic("broken")
	})
}

func TestALongRoutineIsSharedAfterAShortOne(t *testing.T) {
	p := New(2, 2)
	defer p.Close()
	meeting := make(chan struct{})
	short := Routine{Job: func(int, int, int) {}, short: true}
	long := Routine{Job: func(int, int, int) {
		time.Sleep(worthSharing)
		select {
		case meeting <- struct{}{}:
		case <-meeting:
		case <-time.After(10 * time.Second):
			t.Error("one worker had both items")
		}
	}}
	for range 3 {
		p.Repeat(&short)
		p.Repeat(&long)
	}
}
