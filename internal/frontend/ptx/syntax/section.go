package syntax

import "encoding/binary"

// Section assembles one that holds data for debuggers, such as "debug_info". It is empty if the module lacks it.
// address gives the value of a name that is not a label of the section itself.
func (m *Module) Section(name string, address func(symbol string) uint64) (data []byte, err error) {
	defer catch(&err)
	at, ok := m.sections[name]
	if !ok {
		return nil, nil
	}
	s := m.scanFrom(at)
	s.expect("{")
	labels := map[string]int{}
	for !s.sees(symbol, "}") {
		if s.class == word {
			labels[s.advance()] = len(data)
			s.expect(":")
			continue
		}
		size := sizes[s.take(directive, "data")]
		if size == 0 || size > 8 {
			s.fail("a section has only .b8, .b16, .b32 and .b64")
		}
		for more := true; more; more = s.accept(",") {
			var value uint64
			if s.class == number || s.sees(symbol, "-") {
				value = s.literal().Bits
			} else {
				value = s.symbolIn(labels, address)
			}
			data = binary.LittleEndian.AppendUint64(data, value)[:len(data)+size]
		}
	}
	return data, nil
}

// symbolIn parses a name and an offset. A section's name stands for its start, and a difference of labels for 0.
func (s *scanner) symbolIn(labels map[string]int, address func(string) uint64) (value uint64) {
	if s.class == directive {
		s.advance()
	} else if at, ok := labels[s.text]; ok {
		s.advance()
		value = uint64(at)
	} else {
		value = address(s.take(word, "a number or a name"))
	}
	if s.accept("-") {
		s.advance()
		return 0
	}
	return value + uint64(s.offset())
}
