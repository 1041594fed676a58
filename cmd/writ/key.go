package main

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/writ-kernel/writ/adapters/keyfile"
	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

// signingKey is a node's key, and where it is from.
type signingKey struct {
	ed25519.PrivateKey
	path string
	// missing marks a key that only stands in for the file's, so that the kernel can read.
	missing bool
}

func (a *app) keyPath(folder string) string { return cmp.Or(a.keyFile, filepath.Join(folder, keyName)) }

// loadKey creates a key only where it could become the log's.
func (a *app) loadKey(ctx context.Context, folder string, store eventstore.Store) (signingKey, error) {
	key := signingKey{path: a.keyPath(folder)}
	// The log is read first: a node that shares the file writes it before it writes there.
	adopted, err := store.ReadStream(ctx, domain.SigningStream, 0, 1)
	if err != nil {
		return key, err
	}
	_, err = os.Stat(key.path)
	if key.missing = errors.Is(err, fs.ErrNotExist) && len(adopted) > 0 && !a.acceptNewKey; key.missing {
		_, key.PrivateKey, err = ed25519.GenerateKey(nil)
	} else {
		key.PrivateKey, err = keyfile.Load(key.path)
	}
	return key, err
}

// explain says what to do about domain.ErrWrongKey, and passes any other error on.
func (k signingKey) explain(err error) error {
	if !errors.Is(err, domain.ErrWrongKey) {
		return err
	}
	finding := "the signing key %s is not the log's"
	if k.missing {
		finding = "the log has a signing key, and there is none at %s"
	}
	return fmt.Errorf(finding+"; share the log's key through --key-file or, if it is lost, run 'writ serve --accept-new-key' once", k.path)
}
