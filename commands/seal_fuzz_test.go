package commands_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore/memory"
)

// The parts of a token that a fuzzed edit can apply to.
const (
	editHeader = iota
	editClaims
	editSignature
	editText
	editKinds
)

// splice puts insert in place of cut bytes at an offset.
func splice(text []byte, at, cut uint, insert []byte) []byte {
	at %= uint(len(text) + 1)
	return slices.Concat(text[:at], insert, text[at+min(cut, uint(len(text))-at):])
}

// FuzzSeal edits a fresh seal, since each has ids and times of its own, and may sign the result with a stranger's key.
func FuzzSeal(f *testing.F) {
	for kind := range uint8(editKinds) {
		f.Add(kind, uint(0), uint(0), []byte(nil), false)
		f.Add(kind, uint(0), uint(0), []byte(nil), true)
		f.Add(kind, uint(9), uint(1), []byte("A"), false)
		f.Add(kind, uint(0), uint(9999), []byte(nil), false)
	}
	f.Add(uint8(editHeader), uint(8), uint(5), []byte("none"), false)
	f.Add(uint8(editHeader), uint(8), uint(5), []byte("HS256"), true)
	f.Add(uint8(editHeader), uint(1), uint(0), []byte(`"b64":false,"crit":["b64"],`), false)
	f.Add(uint8(editClaims), uint(1), uint(0), []byte(`"exp":99999999999,`), true)
	f.Add(uint8(editSignature), uint(ed25519.SignatureSize), uint(0), []byte{0}, false)
	f.Add(uint8(editText), uint(5), uint(0), []byte("."), false)
	strangersKey := ed25519.NewKeyFromSeed(slices.Repeat([]byte{1}, ed25519.SeedSize))

	f.Fuzz(func(t *testing.T, kind uint8, at, cut uint, insert []byte, resign bool) {
		r := newRig(t, memory.New())
		seal, encoding := r.sealedCall("k"), base64.RawURLEncoding
		parts := strings.Split(seal, ".")
		if kind %= editKinds; kind != editText {
			parts[kind] = encoding.EncodeToString(splice(must(encoding.DecodeString(parts[kind])), at, cut, insert))
		}
		if resign {
			parts[editSignature] = encoding.EncodeToString(ed25519.Sign(strangersKey, []byte(parts[editHeader]+"."+parts[editClaims])))
		}
		token := strings.Join(parts, ".")
		if kind == editText {
			token = string(splice([]byte(token), at, cut, insert))
		}

		if got := r.actuate(token); token == seal || (got.err == nil && sameParts(token, seal)) {
			got.is(executed)
			r.actuate(seal).fails(domain.ErrWrongState)
		} else {
			if !errors.Is(got.err, domain.ErrForbidden) {
				t.Fatalf("%q, made from %q, gave %v", token, seal, got.err)
			}
			r.wantEffects(0)
			r.actuate(seal).is(executed)
		}
		r.wantEffects(1)
	})
}

// sameParts allows for other spellings of the same bytes: base64 skips line breaks and spare bits.
func sameParts(token, seal string) bool {
	return slices.EqualFunc(strings.Split(token, "."), strings.Split(seal, "."), func(a, b string) bool {
		decoded, err := base64.RawURLEncoding.DecodeString(a)
		return err == nil && base64.RawURLEncoding.EncodeToString(decoded) == b
	})
}
