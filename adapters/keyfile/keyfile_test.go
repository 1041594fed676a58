package keyfile_test

import (
	"crypto/ecdh"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/writ-kernel/writ/adapters/keyfile"
)

func TestANewKeyIsPrivateAndLasts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "signing.key")
	created := must(keyfile.Load(path))
	if mode := must(os.Stat(path)).Mode(); runtime.GOOS != "windows" && mode != 0o600 {
		t.Errorf("the mode is %v", mode)
	}
	if !created.Equal(must(keyfile.Load(path))) {
		t.Error("a second load gave another key")
	}
	if created.Equal(must(keyfile.Load(path + "2"))) {
		t.Error("two files got one key")
	}
}

func TestRacingCreatorsGetOneKey(t *testing.T) {
	folder := t.TempDir()
	keys, start := make([]ed25519.PrivateKey, 16), make(chan struct{})
	var creators sync.WaitGroup
	for i := range keys {
		creators.Go(func() {
			<-start
			keys[i] = must(keyfile.Load(filepath.Join(folder, "signing.key")))
		})
	}
	close(start)
	creators.Wait()
	for i, key := range keys {
		if !key.Equal(keys[0]) {
			t.Errorf("creator %d has a key of its own", i)
		}
	}
	if left := must(os.ReadDir(folder)); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestAKeyFromElsewhereIsRead(t *testing.T) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	text := "# Our signing key\r\n" + strings.ReplaceAll(pemOf(must(x509.MarshalPKCS8PrivateKey(key))), "\n", "\r\n")
	// A mounted secret is often readable by its group.
	if !key.Equal(must(keyfile.Load(write(t, text, 0o440)))) {
		t.Error("read another key")
	}
}

func TestADamagedFileIsReportedAndNeverReplaced(t *testing.T) {
	good := must(x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))))
	otherKind := must(x509.MarshalPKCS8PrivateKey(must(ecdh.P256().GenerateKey(rand.Reader))))
	for text, cause := range map[string]string{
		"":               "not a PEM file",
		pemOf(good)[:60]: "not a PEM file",
		pemOf(good[:20]): "not an Ed25519 private key",
		pemOf(otherKind): "not an Ed25519 private key",
	} {
		path := write(t, text, 0o600)
		wantRefusal(t, path, cause)
		if left := string(must(os.ReadFile(path))); left != text {
			t.Errorf("%q became %q", text, left)
		}
	}
}

func TestAKeyThatOthersCanReadIsRefused(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	wantRefusal(t, write(t, "", 0o644), "chmod 600")
}

func TestAPathThatCannotHoldAKeyIsExplained(t *testing.T) {
	wantRefusal(t, t.TempDir(), "it is a folder")
	wantRefusal(t, filepath.Join(t.TempDir(), "missing", "signing.key"), "its folder does not exist")
}

func wantRefusal(t *testing.T, path, cause string) {
	t.Helper()
	if _, err := keyfile.Load(path); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want the path and %q", err, cause)
	}
}

func write(t *testing.T, text string, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "signing.key")
	if os.WriteFile(path, []byte(text), 0o600) != nil || os.Chmod(path, mode) != nil {
		t.Fatal("could not write", path)
	}
	return path
}

func pemOf(der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
