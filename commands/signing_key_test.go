package commands_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"testing"

	"github.com/go-jose/go-jose/v4"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

func TestAnotherSigningKeyOnlyReadsUntilItIsAccepted(t *testing.T) {
	first := newRig(t, newStore(t))
	receipt := first.execute(pay("k", small)).attempt().Ending.Receipt
	asked := first.execute(pay("asks", large))

	other := *first
	other.Kernel = must(commands.New(commands.Options{Store: first.store, Key: ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize))}))
	defer func() { wantError(t, other.Close(t.Context()), nil) }()
	wantError(t, other.CheckKey(t.Context()), domain.ErrWrongKey)
	wantError(t, other.configure(), domain.ErrWrongKey)
	other.read("k").is(executed)
	other.answer(asked, domain.ActionDecline).fails(domain.ErrWrongKey)

	wantError(t, other.configure(func(setup *commands.Setup) { setup.AcceptNewKey = true }), nil)
	other.answer(asked, domain.ActionDecline).is(blocked)
	var keys jose.JSONWebKeySet
	wantError(t, json.Unmarshal(other.PublicKeys(), &keys), nil)
	_, err := must(jose.ParseSignedCompact(receipt, []jose.SignatureAlgorithm{jose.EdDSA})).Verify(keys)
	wantError(t, err, nil)
	wantError(t, first.configure(), domain.ErrWrongKey)
	first.execute(pay("new", small)).fails(domain.ErrWrongKey)
}
