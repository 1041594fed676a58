package commands

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-jose/go-jose/v4"

	"github.com/writ-kernel/writ/commands/internal/journal"
	"github.com/writ-kernel/writ/domain"
)

// CheckKey returns domain.ErrWrongKey if the log is signed by another key than the
// kernel's. The kernel then still reads, and refuses whatever it would have to sign.
func (k *Kernel) CheckKey(ctx context.Context) error {
	return k.withSigning(ctx, func(signing domain.Signing) ([]domain.Event, error) {
		return nil, signing.Check(k.signer.publicKey())
	})
}

func (k *Kernel) adoptKey(ctx context.Context, replace bool) error {
	return k.withSigning(ctx, func(signing domain.Signing) ([]domain.Event, error) {
		return signing.Adopt(k.signer.publicKey(), replace)
	})
}

func (k *Kernel) withSigning(ctx context.Context, decide func(domain.Signing) ([]domain.Event, error)) error {
	var logged domain.Signing
	err := k.journal.Run(ctx, func(u *journal.Unit) error {
		stream, err := journal.Open[domain.Signing](u, domain.SigningStream, 0)
		if err != nil {
			return err
		}
		events, err := decide(stream.State())
		stream.Emit(events...)
		logged = stream.State()
		return err
	})
	if len(logged.Keys) > 0 && (err == nil || logged.Check(k.signer.publicKey()) != nil) {
		k.signing.Store(&logged)
	}
	return err
}

// maySign refuses to make a receipt that nobody could check against the log's keys.
func (k *Kernel) maySign() error {
	if logged := k.signing.Load(); logged != nil {
		if err := logged.Check(k.signer.publicKey()); err != nil {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
	}
	return nil
}

// PublicKeys is the JSON Web Key Set that checks the log's seals and receipts, those of replaced keys too.
func (k *Kernel) PublicKeys() json.RawMessage {
	keys := []ed25519.PublicKey{k.signer.publicKey()}
	if logged := k.signing.Load(); logged != nil {
		keys = logged.Keys
	}
	var set jose.JSONWebKeySet
	for _, key := range slices.Backward(keys) {
		if public, err := webKey(key); err == nil && len(set.Key(public.KeyID)) == 0 {
			set.Keys = append(set.Keys, public)
		}
	}
	text, _ := json.Marshal(set)
	return text
}
