// Package tomltree parses a TOML document into a tree that records the position of each key and value,
// for error messages and in-place edits.
package tomltree

import (
	"iter"
	"math"
	"runtime"
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/sim/source"
)

// Kind is the type of a value.
type Kind uint8

// The kinds. Absent is the kind of the zero Node, and Time includes dates.
const (
	Absent Kind = iota
	Table
	Array
	String
	Integer
	Float
	Bool
	Time
)

func (k Kind) String() string {
	return [...]string{"nothing", "a table", "an array", "a string", "an integer", "a float", "a bool", "a date or time"}[k]
}

// Form is the syntax that defines a table or an array.
type Form uint8

// The forms.
const (
	Inline  Form = iota // the right side of an =, or an array element; all scalars are inline
	Dotted              // the a of a.b = 1
	Header              // [a], or [[a]] and the array that contains it
	Implied             // the a of [a.b]
)

// byteRange is a range of bytes in the file.
type byteRange struct{ from, to int }

// record is the stored form of a node. A large file has millions, so it is small and contains no pointer.
type record struct {
	kind Kind
	form Form
	// keyLength is 0 unless the key is bare.
	keyLength               uint16
	keyFrom                 uint32
	entryFrom               uint32
	from, to                uint32
	firstChild, nextSibling uint32 // the first child and the next sibling; 0 for none
}

const (
	pageSize = 128
	// pagesPerCollection is the number of released pages, about 100 MB, between forced garbage collections.
	// By default the collector would let the heap double before it reclaims them.
	pagesPerCollection = 1 << 15
)

type document struct {
	file *source.File
	// pages lets the document grow without copying records. Record 0 is the root.
	pages       []*[pageSize]record
	recordCount uint32
	// releasedCounts is the number of released records in each page.
	releasedCounts []uint8
	// decoded maps a file offset to the key or string there, if it differs from its source text.
	decoded map[uint32]string
}

func (d *document) getRecord(id uint32) *record { return &d.pages[id/pageSize][id%pageSize] }

// Node is a value in a document. The zero Node is absent: it has a Kind, and no children.
type Node struct {
	document *document
	record   *record
}

// GetKind returns the value's type.
func (n Node) GetKind() Kind {
	if n.record == nil {
		return Absent
	}
	return n.record.kind
}

// IsPresent reports whether n is not the zero Node.
func (n Node) IsPresent() bool { return n.record != nil }

// GetForm returns the syntax that defines the value.
func (n Node) GetForm() Form { return n.record.form }

// IterateChildren yields the elements of an array or the values of a table, in order of first occurrence.
func (n Node) IterateChildren() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.record == nil {
			return
		}
		for id := n.record.firstChild; id != 0; id = n.document.getRecord(id).nextSibling {
			if !yield(Node{n.document, n.document.getRecord(id)}) {
				return
			}
		}
	}
}

// ConsumeChildren is a destructive [Node.IterateChildren]. It releases each child after yielding it,
// so that the caller can reuse the memory of a large document.
func (n Node) ConsumeChildren() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for n.record != nil && n.record.firstChild != 0 {
			id := n.record.firstChild
			if !yield(Node{n.document, n.document.getRecord(id)}) {
				return
			}
			n.record.firstChild = n.document.releaseSubtree(id)
		}
	}
}

// releaseSubtree releases record id and its descendants, and returns its next sibling.
func (d *document) releaseSubtree(id uint32) (nextSibling uint32) {
	r, page := d.getRecord(id), id/pageSize
	for child := r.firstChild; child != 0; {
		child = d.releaseSubtree(child)
	}
	if d.releasedCounts[page]++; d.releasedCounts[page] == pageSize {
		d.pages[page] = nil
		if page%pagesPerCollection == pagesPerCollection-1 {
			runtime.GC()
		}
	}
	return r.nextSibling
}

// CountChildren returns the number of children, in linear time.
func (n Node) CountChildren() int {
	count := 0
	for range n.IterateChildren() {
		count++
	}
	return count
}

// FindChild returns the table's value for key, or the zero Node.
func (n Node) FindChild(key string) Node {
	for child := range n.IterateChildren() {
		if child.GetKey() == key {
			return child
		}
	}
	return Node{}
}

// GetKey returns the key of a value in its table, or "" for an array element.
func (n Node) GetKey() string {
	if n.record.keyLength == 0 {
		return n.document.decoded[n.record.keyFrom]
	}
	return n.document.file.Text[n.record.keyFrom:][:n.record.keyLength]
}

// GetKeyPosition returns the position of the key's first occurrence.
func (n Node) GetKeyPosition() source.Pos { return n.document.file.GetPosition(int(n.record.keyFrom)) }

// GetPosition returns the start position of the value.
func (n Node) GetPosition() source.Pos { return n.document.file.GetPosition(int(n.record.from)) }

// getSpan returns the range of an inline value or a header, and otherwise that of the key.
func (n Node) getSpan() byteRange { return byteRange{int(n.record.from), int(n.record.to)} }

// getEntrySpan returns the range of an inline value, including its complete dotted key.
func (n Node) getEntrySpan() byteRange { return byteRange{int(n.record.entryFrom), int(n.record.to)} }

// GetRawText returns the source text of [Node.getSpan].
func (n Node) GetRawText() string { return n.document.file.Text[n.record.from:n.record.to] }

// GetText returns the decoded content of a string, or the source text of any other scalar.
func (n Node) GetText() string {
	if n.record.kind != String {
		return n.GetRawText()
	}
	if text, differs := n.document.decoded[n.record.from]; differs {
		return text
	}
	content, _ := stripQuotes(n.GetRawText())
	return content
}

// ParseInt returns the value of an Integer.
func (n Node) ParseInt() (int64, error) {
	number, err := strconv.ParseInt(n.GetRawText(), 0, 64)
	if err != nil {
		return 0, source.Errorf(n.GetPosition(), "%.40s does not fit in 64 bits", n.GetRawText())
	}
	return number, nil
}

// ParseFloat returns the value of a Float.
func (n Node) ParseFloat() (float64, error) {
	if strings.HasSuffix(n.GetRawText(), "nan") {
		return math.NaN(), nil
	}
	number, err := strconv.ParseFloat(strings.ReplaceAll(n.GetRawText(), "_", ""), 64)
	if err != nil {
		return 0, source.Errorf(n.GetPosition(), "%.40s is too large for a double", n.GetRawText())
	}
	return number, nil
}

// ParseBool returns the value of a Bool.
func (n Node) ParseBool() bool { return n.GetRawText() == "true" }
