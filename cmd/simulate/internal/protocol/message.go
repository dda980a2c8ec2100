package protocol

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strconv"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// The fields of the incoming messages stay encoded until they are used: a missing key (empty) differs
// from null, an integer may be written 1e3, and the type of a row depends on its stream.
type (
	requestMessage struct {
		ID    jsontext.Value `json:"id"`
		App   jsontext.Value `json:"app"`
		Plan  jsontext.Value `json:"plan"`
		Start jsontext.Value `json:"start"`
		Until jsontext.Value `json:"until"`
		Watch jsontext.Value `json:"watch"`
		Sends jsontext.Value `json:"sends"`
	}
	sendEntry struct {
		At        jsontext.Value `json:"at"`
		Timestamp jsontext.Value `json:"timestamp"`
		Stream    jsontext.Value `json:"stream"`
		Rows      jsontext.Value `json:"rows"`
		Batch     jsontext.Value `json:"batch"`
	}
	timestampEntry struct {
		Timestamp jsontext.Value `json:"timestamp"`
	}
	responseMessage struct {
		ID          jsontext.Value `json:"id"`
		Rows        jsontext.Value `json:"rows"`
		Timestamps  jsontext.Value `json:"timestamps"`
		Hang        jsontext.Value `json:"hang"`
		Unsupported jsontext.Value `json:"unsupported"`
		Error       jsontext.Value `json:"error"`
	}
	rowEntry struct {
		At     jsontext.Value `json:"at"`
		Stream jsontext.Value `json:"stream"`
		Row    jsontext.Value `json:"row"`
	}
)

// lenientOptions accepts all JSON that RFC 8259 permits.
var lenientOptions = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// parseMessage decodes a non-empty line into a requestMessage or a responseMessage.
func parseMessage[M any](line []byte) (message M, err error) {
	if line[0] != '{' {
		return message, fmt.Errorf("expected a JSON object on one line, got %s", quotePrefix(line))
	}
	err = json.Unmarshal(line, &message, lenientOptions)
	if syntaxErr, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return *new(M), fmt.Errorf("expected a JSON object on one line, got %s: %w at byte %d", quotePrefix(line), syntaxErr.Err, syntaxErr.ByteOffset+1)
	}
	return message, err
}

func quotePrefix(line []byte) string { return strconv.Quote(source.TruncateText(string(line), 120)) }

// visitEntries calls visit on each object of the array at key, and stops at the first error.
// It decodes one entry at a time, because a decoded array is many times larger than its JSON.
func visitEntries[E any](key string, array jsontext.Value, visit func(*E) error) error {
	if err := checkKind(key, array, jsontext.KindBeginArray, "array"); err != nil {
		return err
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(array), lenientOptions)
	_, err := decoder.ReadToken()
	for index := 0; err == nil && decoder.PeekKind() != jsontext.KindEndArray; index++ {
		var entry E
		if decoder.PeekKind() != jsontext.KindBeginObject {
			raw, _ := decoder.ReadValue() // parseMessage has validated the syntax
			err = fmt.Errorf("expected a JSON object, got %.60s", raw)
		} else if err = json.UnmarshalDecode(decoder, &entry); err == nil {
			err = visit(&entry)
		}
		if err != nil {
			return fmt.Errorf("%s[%d]: %w", key, index, err)
		}
	}
	return err
}

// checkKind returns an error unless raw, the value of key, is present and of the expected kind.
func checkKind(key string, raw jsontext.Value, expected jsontext.Kind, kindName string) error {
	if len(raw) == 0 {
		return fmt.Errorf("%q is missing", key)
	}
	if raw.Kind() != expected {
		return fmt.Errorf("%q: expected a JSON %s, got %.60s", key, kindName, raw)
	}
	return nil
}

func decodeString(key string, raw jsontext.Value) (string, error) {
	if err := checkKind(key, raw, jsontext.KindString, "string"); err != nil {
		return "", err
	}
	decoded, err := value.DecodeJSON(raw, value.String)
	return decoded.Str(), err
}

func decodeLong(key string, raw jsontext.Value) (int64, error) {
	if err := checkKind(key, raw, jsontext.KindNumber, "number"); err != nil {
		return 0, err
	}
	decoded, err := value.DecodeJSON(raw, value.Long)
	if err != nil {
		return 0, fmt.Errorf("%q: %w", key, err)
	}
	return decoded.Int(), nil
}

func decodeInstant(key string, raw jsontext.Value) (int64, error) {
	millis, err := decodeLong(key, raw)
	if err == nil && !window.IsInstant(millis) {
		return 0, fmt.Errorf("%q: expected an instant in the years 1 to 9999, got %d ms", key, millis)
	}
	return millis, err
}

// splitArray returns the elements of raw as subslices of it, or nil if raw is not an array.
func splitArray(raw jsontext.Value) []jsontext.Value {
	splitter := arraySplitter{array: raw}
	splitter.elements = splitter.initial[:0]
	if raw.Kind() != jsontext.KindBeginArray || json.Unmarshal(raw, &splitter, lenientOptions) != nil {
		return nil
	}
	return splitter.elements
}

// arraySplitter avoids the allocation per element that unmarshaling into []jsontext.Value makes.
type arraySplitter struct {
	array    jsontext.Value
	elements []jsontext.Value
	initial  [4]jsontext.Value
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom] for a decoder that reads s.array.
func (s *arraySplitter) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != jsontext.KindEndArray {
		var element jsontext.Value
		element, err = decoder.ReadValue()
		end := int(decoder.InputOffset())
		s.elements = append(s.elements, s.array[end-len(element):end])
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

// decodeRow converts each element of raw to the type of the corresponding attribute of stream.
func decodeRow(raw jsontext.Value, stream *plan.Stream) (value.Row, error) {
	elements := splitArray(raw)
	if len(elements) != len(stream.Attributes) {
		return nil, fmt.Errorf("expected an array that matches %s %s, got the row %.60s", stream.Name, stream.Attributes, raw)
	}
	row := make(value.Row, len(elements))
	for i, attribute := range stream.Attributes {
		var err error
		if row[i], err = value.DecodeJSON(elements[i], attribute.Type); err != nil {
			return nil, fmt.Errorf("%s.%s: %w", stream.Name, attribute.Name, err)
		}
	}
	return row, nil
}
