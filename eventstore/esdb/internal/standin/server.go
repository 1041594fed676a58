// Package standin is a gRPC server for tests that answers the real client as
// EventStoreDB 24.10 does, on the part of the protocol that the store uses. It
// keeps its events in memory, listens on loopback, and can be made to fail.
package standin

import (
	"net"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/gossip"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/serverfeatures"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
)

// Options are a server's settings. With none it is insecure, and lets anyone do anything.
type Options struct {
	// Users turns on TLS and authentication.
	Users map[string]User
	// MaxAppendSize is 1 MiB unless it is set.
	MaxAppendSize int
}

// Server is one node. The nodes of a cluster share their Database.
type Server struct {
	*Database
	listener *listener
}

// Database is the events, settings and faults of a cluster.
type Database struct {
	options  Options
	identity *identity

	mu     sync.Mutex
	nodes  []*Server
	leader *Server
	file   file
	// changed is closed and replaced at each write, and dropped to end the subscriptions.
	changed, dropped chan struct{}
	intercept        func(Attempt) Fault
	served           int
}

// Start runs a cluster of one node until the test ends.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	if options.MaxAppendSize == 0 {
		options.MaxAppendSize = 1 << 20
	}
	d := &Database{options: options, file: newFile(), changed: make(chan struct{}), dropped: make(chan struct{})}
	if options.Users != nil {
		d.identity = newIdentity(t)
	}
	s := d.AddFollower(t)
	s.Lead()
	return s
}

// AddFollower runs another node. It lags as far as a follower can: a read that
// does not require the leader finds nothing there.
func (d *Database) AddFollower(t testing.TB) *Server {
	t.Helper()
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Database: d, listener: &listener{Listener: socket}}
	options := []grpc.ServerOption{
		grpc.MaxRecvMsgSize(17 << 20),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	}
	if d.identity != nil {
		options = append(options, grpc.Creds(credentials.NewServerTLSFromCert(&d.identity.certificate)))
	}
	server := grpc.NewServer(options...)
	streams.RegisterStreamsServer(server, streamsService{node: s})
	gossip.RegisterGossipServer(server, gossipService{cluster: d})
	serverfeatures.RegisterServerFeaturesServer(server, featuresService{})
	d.mu.Lock()
	d.nodes = append(d.nodes, s)
	d.mu.Unlock()
	go func() { _ = server.Serve(s.listener) }()
	t.Cleanup(server.Stop)
	return s
}

// Address is the node's host and port.
func (s *Server) Address() string { return s.listener.Addr().String() }

// URL reaches the node with no credentials. It ends in a setting, so more can follow an &.
func (s *Server) URL() string {
	if s.identity == nil {
		return "esdb://" + s.Address() + "?tls=false"
	}
	return "esdb://" + s.Address() + "?tlsCaFile=" + url.QueryEscape(s.identity.file)
}

type streamsService struct {
	streams.UnimplementedStreamsServer
	node *Server
}
