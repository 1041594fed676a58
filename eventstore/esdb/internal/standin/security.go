package standin

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// User is an account. Only an admin may use $all and the other system streams.
type User struct {
	Password string
	Admin    bool
}

// identity is a self-signed certificate, and the file that lets a client trust it.
type identity struct {
	certificate tls.Certificate
	file        string
}

func newIdentity(t testing.TB) *identity {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	return &identity{tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, file}
}

// SetUser adds or changes an account of a server that has users.
func (d *Database) SetUser(name string, user User) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.options.Users[name] = user
}

func (d *Database) authorize(ctx context.Context, stream string) error {
	if d.identity == nil {
		return nil
	}
	request := http.Request{Header: http.Header{"Authorization": {header(ctx, "authorization")}}}
	name, password, given := request.BasicAuth()
	d.mu.Lock()
	user, known := d.options.Users[name]
	d.mu.Unlock()
	switch {
	case given && (!known || user.Password != password):
		return status.Error(codes.Unauthenticated, "Unauthorized")
	case !given || (strings.HasPrefix(stream, "$") && !user.Admin):
		return exception(ctx, codes.PermissionDenied, "Access Denied", "access-denied")
	default:
		return nil
	}
}

// exception is a status with the trailers by which clients tell one from another.
func exception(ctx context.Context, code codes.Code, message, name string, details ...string) error {
	_ = grpc.SetTrailer(ctx, metadata.Pairs(append(details, "exception", name)...))
	return status.Error(code, message)
}
