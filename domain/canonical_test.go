package domain_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func sameDigest(a, b string) bool {
	return arguments(`{"v":`+a+`}`).Digest() == arguments(`{"v":`+b+`}`).Digest()
}

func TestDigestEqualities(t *testing.T) {
	for want, pairs := range map[bool][][2]string{
		true: {
			{`12.50`, `12.5`}, {`100`, `1E+2`}, {`0`, `-0.0e7`}, {`{"a":1,"b":2}`, `{ "b": 2, "a": 1 }`},
			{`"é/\n"`, `"\u00E9\/\u000a"`}, {`"😀"`, `"\ud83d\ude00"`}, {`{"a":1}`, `{"\u0061":1}`},
		},
		false: {
			{`9007199254740992`, `9007199254740993`}, {`0.1`, `0.10000000000000001`}, {`1`, `-1`}, {`1`, `10`}, {`1`, `"1"`},
			{`null`, `"null"`}, {`[1,2]`, `[2,1]`}, {`[]`, `{}`}, {`{}`, `{"a":null}`}, {`["a","b"]`, `["a\",\"b"]`},
			{`"\n"`, `"\\u000a"`}, {`"é"`, `"e\u0301"`},
		},
	} {
		for _, pair := range pairs {
			if sameDigest(pair[0], pair[1]) != want {
				t.Errorf("%s and %s share a digest: %t", pair[0], pair[1], !want)
			}
		}
	}
}

func TestNumbersShareADigestExactlyWhenEqual(t *testing.T) {
	// Few digits, so that equal values in different spellings come up often.
	number := rapid.StringMatching(`-?(0|10{0,2}|9007199254740(992|993))(\.[01]0?)?([eE][+-]?0?[012])?`)
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(number, 8, 8).Draw(t, "numbers")
		for i, a := range numbers {
			for _, b := range numbers[:i] {
				x, _ := new(big.Rat).SetString(a)
				y, _ := new(big.Rat).SetString(b)
				if equal := x.Cmp(y) == 0; sameDigest(a, b) != equal {
					t.Fatalf("%s and %s are equal: %t, but their digests say otherwise", a, b, equal)
				}
			}
		}
	})
}

func TestOrderAndEscapesLeaveTheDigestAlone(t *testing.T) {
	quote := func(t *rapid.T, text string) (quoted string) {
		for _, r := range text {
			if r >= ' ' && r != '"' && r != '\\' && rapid.Bool().Draw(t, "plain") {
				quoted += string(r)
				continue
			}
			for _, unit := range utf16.AppendRune(nil, r) {
				quoted += fmt.Sprintf(`\u%04x`, unit)
			}
		}
		return `"` + quoted + `"`
	}
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(rapid.String(), 1, 5, rapid.ID).Draw(t, "names")
		object := func(suffix string) string {
			var fields []string
			for _, name := range rapid.Permutation(names).Draw(t, "order") {
				fields = append(fields, quote(t, name)+": "+quote(t, name+suffix))
			}
			return "{" + strings.Join(fields, ",") + "}"
		}
		if a, b, c := object(""), object(""), object("\x00"); !sameDigest(a, b) || sameDigest(a, c) {
			t.Fatalf("%s should share a digest with %s, and not with %s", a, b, c)
		}
	})
}
