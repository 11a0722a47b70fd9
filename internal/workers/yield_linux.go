package workers

import "syscall"

// Yield offers the core to any thread that wants it, such as the client.
func Yield() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }
