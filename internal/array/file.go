package array

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/whole"
	"github.com/gridemu/gridemu/internal/words"
)

// Request says which arrays to load, and how to read a file that has no types of its own.
type Request struct {
	// KindOf returns the kind that an array is wanted as, or 0 if it is not wanted.
	KindOf func(name string) dtype.Kind
	// Lossy lets text give a number that its kind cannot hold.
	Lossy bool
}

// file is an open file of one of the formats.
type file struct {
	*io.SectionReader
	Request
	stem  string   // its name, less the extension
	names []string // of the arrays that have been seen in it
}

// wanted notes an array of the file, and returns the kind that it is wanted as.
func (f *file) wanted(name string) dtype.Kind {
	f.names = append(f.names, name)
	return f.KindOf(name)
}

type format struct {
	// all reads the wanted arrays. A format with only one names it after the file.
	all func(*file) ([]*Array, error)
	// one reads the part that the user named, if any, as the array for a name. If it is nil, parts are arrays.
	one func(f *file, name, part string) (*Array, error)
}

var formats = map[string]format{
	".npz": {all: readNpz}, ".safetensors": {all: readSafetensors},
	".npy": single(readNpyFile), ".bin": single(readRaw), ".raw": single(readRaw),
	".csv": {readColumns, readTable}, ".tsv": {readColumns, readTable}, ".txt": {readColumns, readTable},
}

func single(one func(f *file, name, part string) (*Array, error)) format {
	return format{one: one, all: func(f *file) ([]*Array, error) {
		if f.wanted(f.stem) == 0 {
			return nil, nil
		}
		a, err := one(f, f.stem, "")
		return []*Array{a}, err
	}}
}

// readOther reads what [Save] writes under any other name.
func readOther(f *file) ([]*Array, error) {
	arrays, err := readNpz(f)
	if errors.Is(err, errNotNpz) {
		err = errors.New("its name does not say what it holds: it must end in .npy, .npz, .safetensors, .csv, .tsv, .txt, .bin or .raw")
	}
	return arrays, err
}

// IsUntyped reports whether a file is text or raw data, which is read as whatever kind is wanted.
func IsUntyped(path string) bool {
	return formats[extensionOf(path)].one != nil && extensionOf(path) != ".npy"
}

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// open calls read on a file, and gives its error the file's name.
func open[T any](path string, r Request, read func(format, *file) (T, error)) (result T, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return result, err
	}
	form, ok := formats[extensionOf(path)]
	if !ok {
		form = format{all: readOther}
	}
	switch extension := extensionOf(path); {
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case extension == ".pt" || extension == ".pth":
		err = errors.New("only Python can read PyTorch's own files: save it with safetensors.torch.save_file")
	default:
		var handle *os.File
		if handle, err = os.Open(path); err != nil {
			return result, err
		}
		defer handle.Close()
		result, err = read(form, &file{SectionReader: io.NewSectionReader(handle, 0, info.Size()), Request: r, stem: strings.TrimSuffix(info.Name(), filepath.Ext(path))})
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return result, err
}

// Load returns the wanted arrays of a file, and the names of all that it has.
func Load(path string, r Request) (arrays []*Array, names []string, err error) {
	arrays, err = open(path, r, func(form format, f *file) ([]*Array, error) {
		defer func() { names = f.names }()
		return form.all(f)
	})
	return arrays, names, err
}

var withPart = regexp.MustCompile(`(?is)^(.+\.(?:npy|npz|safetensors|csv|tsv|txt|bin|raw)):([^\\]+)$`)

// LoadOne returns the array for a name, from FILE or FILE:PART. A part is one of several
// arrays, a column of a table, or the type of raw data.
func LoadOne(source, name string, kind dtype.Kind, lossy bool) (*Array, error) {
	path, part := source, ""
	if match := withPart.FindStringSubmatch(source); match != nil {
		if _, err := os.Stat(source); err != nil {
			path, part = match[1], match[2]
		}
	}
	return open(path, Request{func(string) dtype.Kind { return kind }, lossy}, func(form format, f *file) (*Array, error) {
		if form.one != nil {
			return form.one(f, name, part)
		}
		f.KindOf = func(string) dtype.Kind { return 0 }
		if _, err := form.all(f); err != nil {
			return nil, err
		}
		chosen, err := choose(f.names, name, part)
		if err != nil {
			return nil, err
		}
		f.KindOf = func(name string) dtype.Kind { return map[string]dtype.Kind{chosen: kind}[name] }
		arrays, err := form.all(f)
		if err != nil {
			return nil, err
		}
		arrays[0].Name = name
		return arrays[0], nil
	})
}

// choose returns the part; or with none, the only name or the one that is wanted.
func choose(names []string, wanted, part string) (string, error) {
	for _, name := range names {
		if name == part || part == "" && (len(names) == 1 || words.Fold(name) == words.Fold(wanted)) {
			return name, nil
		}
	}
	if len(names) == 0 {
		return "", errors.New("it has no arrays")
	} else if part == "" {
		return "", fmt.Errorf("it has several arrays: after a colon, name %s", words.Some(names, "or"))
	}
	return "", fmt.Errorf("it has no %s: %s", part, words.Choose(part, names))
}

// Save writes arrays whole or not at all: as safetensors if the path ends so, and otherwise as a .npz file.
func Save(path string, arrays []*Array) error {
	write, err := writerFor(path)
	if err != nil {
		return err
	}
	return whole.Write(path, func(w io.Writer) error { return write(w, arrays) })
}

// CanSave says why [Save] would refuse a path, before the work that it is to keep.
func CanSave(path string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	_, err := writerFor(path)
	return err
}

func writerFor(path string) (func(io.Writer, []*Array) error, error) {
	switch extension := extensionOf(path); {
	case extension == ".safetensors":
		return writeSafetensors, nil
	case extension != ".npz" && formats[extension].all != nil:
		return nil, fmt.Errorf("cannot write %s: arrays are saved as .npz or .safetensors", path)
	}
	return writeNpz, nil
}
