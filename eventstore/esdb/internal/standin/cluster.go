package standin

import (
	"context"
	"net"
	"strconv"
	"strings"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/gossip"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/serverfeatures"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
)

// Lead makes the node its cluster's leader.
func (s *Server) Lead() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leader = s
}

// checkLeader sends a caller that requires the leader on to it.
func (s *Server) checkLeader(ctx context.Context) (leads bool, err error) {
	s.mu.Lock()
	leader := s.leader
	s.mu.Unlock()
	if leader == s || !strings.EqualFold(header(ctx, "requires-leader"), "true") {
		return leader == s, nil
	}
	address := leader.endpoint()
	return false, exception(ctx, codes.NotFound, "Leader info available", "not-leader",
		"leader-endpoint-host", address.Address, "leader-endpoint-port", strconv.Itoa(int(address.Port)))
}

func (s *Server) endpoint() *gossip.EndPoint {
	address := s.listener.Addr().(*net.TCPAddr)
	return &gossip.EndPoint{Address: address.IP.String(), Port: uint32(address.Port)}
}

func header(ctx context.Context, name string) string {
	return strings.Join(metadata.ValueFromIncomingContext(ctx, name), ",")
}

type gossipService struct {
	gossip.UnimplementedGossipServer
	cluster *Database
}

func (g gossipService) Read(context.Context, *shared.Empty) (*gossip.ClusterInfo, error) {
	g.cluster.mu.Lock()
	defer g.cluster.mu.Unlock()
	info := &gossip.ClusterInfo{}
	for _, node := range g.cluster.nodes {
		member := &gossip.MemberInfo{State: gossip.MemberInfo_Follower, IsAlive: node.listener.isUp(), HttpEndPoint: node.endpoint()}
		if node == g.cluster.leader {
			member.State = gossip.MemberInfo_Leader
		}
		info.Members = append(info.Members, member)
	}
	return info, nil
}

type featuresService struct {
	serverfeatures.UnimplementedServerFeaturesServer
}

func (featuresService) GetSupportedMethods(context.Context, *shared.Empty) (*serverfeatures.SupportedMethods, error) {
	return &serverfeatures.SupportedMethods{EventStoreServerVersion: "24.10.0"}, nil
}
