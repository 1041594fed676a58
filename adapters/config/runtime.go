package config

import (
	"errors"
	"log/slog"
	"sync"

	"github.com/writ-kernel/writ/adapters/commandtool"
	"github.com/writ-kernel/writ/adapters/httptool"
	"github.com/writ-kernel/writ/adapters/mcptool"
	"github.com/writ-kernel/writ/commands"
)

// Runtime is a config at work: its actuators, and its running MCP servers.
type Runtime struct {
	config  *Config
	catalog *catalog
}

// Start fills in ${NAME} from environ, which is as os.Environ gives it, and
// starts the MCP servers without waiting for them. On an error nothing has started.
func (c *Config) Start(environ []string, log *slog.Logger) (*Runtime, error) {
	env := c.environment(environ)
	tools := &catalog{own: map[string]*commands.Tool{}, overlays: map[string]*commands.Tool{}}
	for _, t := range c.tools {
		if t.isOverlay() {
			tools.overlays[t.Name] = &t.Tool
			continue
		}
		t.Actuator = c.actuator(&t, env)
		tools.own[t.Name] = &t.Tool
	}
	servers := make([]mcptool.Config, len(c.servers))
	for i, s := range c.servers {
		servers[i] = c.serverConfig(s, env, log)
	}
	if err := env.err(); err != nil {
		return nil, err
	}
	for i, s := range c.servers {
		tools.upstreams = append(tools.upstreams, &upstream{server: s, running: mcptool.Start(servers[i]), overlays: tools.overlays})
	}
	return &Runtime{config: c, catalog: tools}, nil
}

// actuator gives nil only after adding a problem.
func (c *Config) actuator(t *tool, env *environment) commands.Actuator {
	var actuator commands.Actuator
	var err error
	if t.lines.has("command") {
		actuator, err = commandtool.New(commandtool.Config{
			Argv: t.program.argv, Dir: c.workingDir(t.program), Env: env.forChild(t.program.env),
		})
	} else {
		headers := env.headers(t.endpoint.headers)
		if address, ok := env.url(t.endpoint.url); ok {
			actuator, err = httptool.New(httptool.Config{
				URL: address, Method: t.endpoint.method, Headers: headers, Refusals: t.endpoint.refusals,
			})
		}
	}
	if err != nil {
		env.add(t.line, "tool %s: %v", quote(t.Name), err)
	}
	return actuator
}

func (c *Config) serverConfig(s server, env *environment, log *slog.Logger) mcptool.Config {
	config := mcptool.Config{Name: s.name, Prefix: s.prefix, TrustAnnotations: s.trustAnnotations, Log: log}
	if s.program.argv != nil {
		config.Argv, config.Dir, config.Env = s.program.argv, c.workingDir(s.program), env.forChild(s.program.env)
		return config
	}
	config.URL, _ = env.url(s.endpoint.url)
	config.Headers = env.headers(s.endpoint.headers)
	return config
}

// Setup is what a kernel needs to govern this config's tools.
func (r *Runtime) Setup() commands.Setup {
	keys := map[string]string{}
	for _, t := range r.config.tools {
		keys[t.Name] = t.key
	}
	return commands.Setup{Namespace: r.config.namespace, Policy: r.config.policy(), Catalog: r.catalog, Keys: keys}
}

// Close stops the MCP servers, and returns once they are gone.
func (r *Runtime) Close() error {
	failures := make([]error, len(r.catalog.upstreams))
	var closing sync.WaitGroup
	for i, u := range r.catalog.upstreams {
		closing.Go(func() { failures[i] = u.running.Close() })
	}
	closing.Wait()
	return errors.Join(failures...)
}
