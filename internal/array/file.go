package array

import (
	"archive/zip"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// LoadNpy reads the one array in a .npy file, and gives it a name.
func LoadNpy(path, name string) (*Array, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	a, err := readNpy(name, file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

// LoadNpz reads the arrays of a .npz file whose names are wanted.
func LoadNpz(path string, wanted func(name string) bool) ([]*Array, error) {
	archive, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) {
		return nil, fmt.Errorf("%s: it is not a NumPy .npz archive, or it is cut off", path)
	} else if err != nil {
		return nil, err
	}
	defer archive.Close()
	var arrays []*Array
	for _, file := range archive.File {
		name, ok := strings.CutSuffix(file.Name, ".npy")
		if !ok || !wanted(name) {
			continue
		}
		a, err := readMember(name, file)
		if err != nil {
			return nil, fmt.Errorf("%s: array %s: %w", path, name, err)
		}
		arrays = append(arrays, a)
	}
	return arrays, nil
}

func readMember(name string, file *zip.File) (*Array, error) {
	r, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	const bestDeflate = 1032 // no more bytes than this come out of one
	return readNpy(name, r, int64(min(file.UncompressedSize64, file.CompressedSize64*bestDeflate)))
}

// SaveNpz writes arrays to a .npz file, whole or not at all.
func SaveNpz(path string, arrays []*Array) error {
	return WriteFile(path, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, a := range arrays {
			member, err := archive.CreateHeader(&zip.FileHeader{Name: a.Name + ".npy"})
			if err != nil {
				return err
			}
			if err := writeNpy(member, a); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

// WriteFile replaces the file at path with what write writes, unless that fails.
func WriteFile(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is not a regular file", path)
	}
	file, err := os.Create(path + "." + rand.Text() + ".tmp")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return os.Rename(file.Name(), path)
}
