package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"

	"github.com/gridemu/gridemu/emu"
)

// console is where a command prints.
type console struct {
	io.Writer
	stderr io.Writer
	json   bool
	meter  *meter
}

func newConsole(stdout, stderr io.Writer, json bool) console {
	m := startMeter(stderr)
	return console{m.around(stdout), m.around(stderr), json, m}
}

// prints returns where a kernel's own output goes, which is never among JSON.
func (c console) prints() io.Writer {
	if c.json {
		return c.stderr
	}
	return c.Writer
}

// result is what a command prints: as JSON, or as its own text.
type result interface{ print(io.Writer) }

func (c console) show(r result) error {
	if c.json {
		encoder := json.NewEncoder(c)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(r)
	}
	w := bufio.NewWriter(c)
	r.print(w)
	return w.Flush()
}

// conclude shows a result, and fails unless it is ok.
func (c console) conclude(r result, ok bool) error {
	if err := c.show(r); err != nil || ok {
		return err
	}
	return errFailed
}

// message is a result that is only text.
type message struct {
	OK   bool   `json:"ok"`
	Text string `json:"text"`
}

func (m message) print(w io.Writer) { fmt.Fprint(w, m.Text) }

// refusal is the result of a request that could not be carried out.
type refusal struct {
	OK    bool   `json:"ok"`
	Error string `json:"error"`
}

func (refusal) print(io.Writer) {} // it is already on standard error

// These do nothing unless standard output is a terminal, and NO_COLOR is not set.
var good, doubtful, bad = color.New(color.FgGreen), color.New(color.FgYellow, color.Bold), color.New(color.FgRed, color.Bold)

// headed colours the first line of a text.
func headed(c *color.Color, text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return c.Sprint(first) + text[len(first):]
}

func highlighted(f emu.Finding) string {
	if f.Severity == emu.SeverityWarning {
		return headed(doubtful, f.String())
	}
	return headed(bad, f.String())
}
