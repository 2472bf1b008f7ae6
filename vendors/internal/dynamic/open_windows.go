package dynamic

import "syscall"

func open(file string) (find func(string) (uintptr, error), err error) {
	handle, err := syscall.LoadLibrary(file)
	return func(name string) (uintptr, error) { return syscall.GetProcAddress(handle, name) }, err
}

// RestoreSignals does nothing here.
func RestoreSignals() {}
