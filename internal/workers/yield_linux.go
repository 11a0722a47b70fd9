package workers

import "syscall"

// yield offers the core to any thread that wants it, such as the client.
func yield() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }
