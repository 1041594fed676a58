package domain_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math/big"
	"slices"
	"testing"

	"github.com/writ-kernel/writ/domain"
)

// readPlainly is the standard library's reading of arguments, against which Writ's own is checked.
func readPlainly(t *testing.T, data []byte) map[string]any {
	fields := map[string]any{}
	if data = bytes.TrimSpace(data); len(data) == 0 {
		return fields
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil || !json.Valid(data) {
		t.Fatalf("%q was taken, and is no JSON object: %v", data, err)
	}
	return fields
}

// sameValue compares numbers as exact fractions.
func sameValue(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, sameValue)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameValue)
	case json.Number:
		b, ok := b.(json.Number)
		x, _ := new(big.Rat).SetString(string(a))
		y, _ := new(big.Rat).SetString(string(b))
		return ok && x.Cmp(y) == 0
	default:
		return a == b
	}
}

func FuzzArgumentDigest(f *testing.F) {
	for _, pair := range [][2]string{
		{`{"a":12.50,"b":[1e2,-0]}`, ` { "b" : [100, 0.0], "a" : 1.25E+1 } `},
		{`{"n":9007199254740993}`, `{"n":9007199254740992}`},
		{`{"n":1e-100}`, `{"n":0.1e-99}`},
		{`{"s":"\u00e9\ud83d\ude00\n\/"}`, `{"s":"é😀\u000a/"}`},
		{`{"a":"1","b":null}`, `{"a":1,"b":false}`},
		{`{"a":"x\",\"b\":\"y"}`, `{"a":"x","b":"y"}`},
		{`{"a":[[],{}]}`, `{"a":[{},[]]}`},
		{`{"a":1,"a":2}`, `{"s":"\ud800"}`},
		{`null`, `{}`},
	} {
		f.Add([]byte(pair[0]), []byte(pair[1]))
	}
	f.Fuzz(func(t *testing.T, one, other []byte) {
		a, aTaken := parseStably(t, one)
		b, bTaken := parseStably(t, other)
		if aTaken && bTaken && (a.Digest() == b.Digest()) != sameValue(readPlainly(t, one), readPlainly(t, other)) {
			t.Fatalf("%q has digest %s, and %q has %s", one, a.Digest(), other, b.Digest())
		}
	})
}

// parseStably checks that rules and the tool get the values that were sent, and that re-encoding keeps the digest.
func parseStably(t *testing.T, data []byte) (parsed domain.Arguments, taken bool) {
	parsed, err := domain.ParseArguments(data)
	if err != nil {
		if !errors.Is(err, domain.ErrInvalid) {
			t.Fatalf("%q gave %v", data, err)
		}
		return parsed, false
	}
	if sent := readPlainly(t, data); !sameValue(sent, parsed.Fields()) || !sameValue(sent, readPlainly(t, parsed.JSON())) {
		t.Fatalf("%q was read as %v, and would be sent as %s", data, parsed.Fields(), parsed.JSON())
	}
	for _, again := range [][]byte{parsed.JSON(), must(json.MarshalIndent(parsed.Fields(), "", "\t"))} {
		if got, err := domain.ParseArguments(again); err != nil || got.Digest() != parsed.Digest() {
			t.Fatalf("%q has another digest as %q (%v)", data, again, err)
		}
	}
	return parsed, true
}
