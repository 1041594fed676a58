//go:build integration && unix

package postgrestest

import (
	"context"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// Proxy stands between clients and a server, on loopback, and breaks their connections.
// Each fault that waits for a commit strikes once, at the next batch on any connection.
type Proxy struct {
	url, server  string
	dropsCancels atomic.Bool

	mu     sync.Mutex
	round  context.Context // Its end closes the connections that were made during it.
	cut    context.CancelFunc
	faults []func(*link, []byte)
}

// NewProxy starts a proxy to the database at a URL from Server.Database. It ends with the test.
func NewProxy(t testing.TB, database string) *Proxy {
	t.Helper()
	address, err := url.Parse(database)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	p := &Proxy{server: address.Host}
	address.Host = listener.Addr().String()
	p.url = address.String()
	p.round, p.cut = context.WithCancel(context.WithoutCancel(t.Context()))

	var links sync.WaitGroup
	accepting := make(chan struct{})
	go func() {
		defer close(accepting)
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			round := p.currentRound()
			links.Go(func() { p.carry(round, client) })
		}
	}()
	t.Cleanup(func() {
		listener.Close()
		<-accepting
		p.Cut()
		links.Wait()
	})
	return p
}

// URL reaches the database through the proxy.
func (p *Proxy) URL() string { return p.url }

// Cut closes every connection at once. New ones are taken as before.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut()
	p.round, p.cut = context.WithCancel(context.WithoutCancel(p.round))
}

// DropCancels loses every request to cancel a statement, which a client sends when its connection breaks.
func (p *Proxy) DropCancels() { p.dropsCancels.Store(true) }

// CutAfterCommit lets the server run the next commit, and cuts the connection in
// place of its answer. The channel is closed just before the cut.
func (p *Proxy) CutAfterCommit() <-chan struct{} {
	struck := make(chan struct{})
	p.arm(func(l *link, commit []byte) {
		l.sendUnanswered(commit)
		close(struck)
	})
	return struck
}

// CutBeforeCommit cuts the client off as it sends the next commit, which the server does
// not get. The channel is closed just before the cut. deliver, if it is called after that,
// hands the commit to the server late, and returns once the server has run it.
func (p *Proxy) CutBeforeCommit() (cut <-chan struct{}, deliver func()) {
	struck, late, delivered := make(chan struct{}), make(chan struct{}), make(chan struct{})
	p.arm(func(l *link, commit []byte) {
		defer close(delivered)
		close(struck)
		l.client.Close()
		select {
		case <-late:
			l.sendUnanswered(commit)
		case <-l.ended.Done():
		}
	})
	return struck, func() {
		close(late)
		<-delivered
	}
}

// FreezeInCommit forwards the next commit without its last message, and then keeps that
// connection open and silent until Cut, as a stopped process would. The channel is closed then.
func (p *Proxy) FreezeInCommit() <-chan struct{} {
	struck := make(chan struct{})
	p.arm(func(l *link, commit []byte) {
		l.muted.Store(true)
		_, _ = l.server.Write(commit[:len(commit)-syncSize])
		close(struck)
		<-l.ended.Done()
	})
	return struck
}

func (p *Proxy) currentRound() context.Context {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.round
}

func (p *Proxy) arm(fault func(*link, []byte)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, fault)
}

func (p *Proxy) nextFault() (fault func(*link, []byte)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.faults) > 0 {
		fault, p.faults = p.faults[0], p.faults[1:]
	}
	return fault
}
