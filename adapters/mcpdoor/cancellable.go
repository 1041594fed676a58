package mcpdoor

import (
	"maps"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// hangUpLag is how long after its cancellation a client's closed stream may be noticed.
const hangUpLag = time.Second

// cancellable finds the call that a notifications/cancelled means on sessionless
// HTTP, where the SDK gives each request a connection of its own.
type cancellable struct {
	mu sync.Mutex
	// calls has, for each visit, the signal that its client has hung up.
	calls map[requestName]map[*visit]<-chan struct{}
}

// requestName is not unique: two clients of one principal may use the same id.
type requestName struct {
	principal string
	id        jsonrpc.ID
}

func (c *cancellable) add(id jsonrpc.ID, v *visit, hungUp <-chan struct{}) (remove func()) {
	name := requestName{v.principal.Name, id}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.calls == nil {
		c.calls = map[requestName]map[*visit]<-chan struct{}{}
	}
	if c.calls[name] == nil {
		c.calls[name] = map[*visit]<-chan struct{}{}
	}
	c.calls[name][v] = hungUp
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if delete(c.calls[name], v); len(c.calls[name]) == 0 {
			delete(c.calls, name)
		}
	}
}

// cancel ends the one call with this id or, of several, those whose stream their client has closed.
func (c *cancellable) cancel(by domain.Principal, id jsonrpc.ID) {
	c.mu.Lock()
	candidates := maps.Clone(c.calls[requestName{by.Name, id}])
	c.mu.Unlock()
	for v, hungUp := range candidates {
		if len(candidates) == 1 {
			v.end(commands.ErrCancelled)
			return
		}
		go func() {
			select {
			case <-hungUp:
				v.end(commands.ErrCancelled)
			case <-time.After(hangUpLag):
			}
		}()
	}
}
