//go:build unix

package memory

import "syscall"

func canMap(bytes int) bool {
	probe, err := syscall.Mmap(-1, 0, bytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	return err == nil && syscall.Munmap(probe) == nil
}
