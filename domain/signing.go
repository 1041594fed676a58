package domain

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"slices"
)

// SigningStream keeps the public keys that have signed for the log.
const SigningStream = "signing-keys"

// ErrWrongKey is a signing key that is not the log's.
var ErrWrongKey = errors.New("this signing key is not the log's")

// KeyAdopted makes a key the one that signs from here on.
type KeyAdopted struct {
	Key ed25519.PublicKey `json:"key"`
}

func (*KeyAdopted) kind() kind { return kind{"KeyAdopted", 1} }

// Signing is the state of the log's signing keys.
type Signing struct {
	// Keys are oldest first, and the last is in force.
	Keys []ed25519.PublicKey
}

// Evolve returns the state after an entry.
func (s Signing) Evolve(entry Entry) Signing {
	if e, ok := entry.Event.(*KeyAdopted); ok {
		s.Keys = append(slices.Clip(s.Keys), e.Key)
	}
	return s
}

// Check returns ErrWrongKey if the log has a key, and it is another.
func (s Signing) Check(key ed25519.PublicKey) error {
	if len(s.Keys) > 0 && !bytes.Equal(s.Keys[len(s.Keys)-1], key) {
		return ErrWrongKey
	}
	return nil
}

// Adopt decides what follows from starting with a key. It replaces the log's only when told to.
func (s Signing) Adopt(key ed25519.PublicKey, replace bool) ([]Event, error) {
	if err := s.Check(key); len(s.Keys) > 0 && (err == nil || !replace) {
		return nil, err
	}
	return []Event{&KeyAdopted{key}}, nil
}
