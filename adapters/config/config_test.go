package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/writ-kernel/writ/adapters/config"
	"github.com/writ-kernel/writ/domain"
)

func parse(t *testing.T, text string) *config.Config {
	t.Helper()
	parsed, err := config.Parse("writ.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func start(t *testing.T, parsed *config.Config, environ ...string) *config.Runtime {
	t.Helper()
	runtime, err := parsed.Start(environ, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = runtime.Close() })
	return runtime
}

func arguments(t *testing.T, text string) domain.Arguments {
	t.Helper()
	parsed, err := domain.ParseArguments([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

const clean = `version: 1
namespace: shop
default: deny
tools:
  refund:
    http: {url: "http://127.0.0.1:9000/refunds", method: PUT}
    version: 1.10
    effect: admin
    timeout: 90s
    max_output: 1MiB
    key: args.id + "/x"
    schema: {properties: {n: {maximum: 9007199254740993, minimum: 0.10000000000000000001, const: 1e3, title: "1"}}}
  list: {command: [ls]}
rules:
  - name: big
    tools: [refund]
    when: args.n > 100 && args.id != "a"
    then: ask
    quorum: 2
    approvers: [approver]
    expires: 4h
    reason: over 100
  - {name: rest, then: allow}
`

const untidy = `# A comment.
---
version: "1"

rules:
- then: ASK   # another
  when: |
    args.n>100 // why
      && args.id != 'a'

  name: "big"
  tools: refund
  approvers: Approver
  quorum: "2"
  expires: 240m
  reason: >
    over
    100
- name: rest
  when: True
  then: Allow
default: Deny
namespace:	shop	# tabs between tokens
servers:
tools:
  list:
    command: ls
  refund:
    <<: &common {timeout: 1m30s, effect: write}
    effect: Admin
    http:
      url: http://127.0.0.1:9000/refunds
      method: put
    version: "1.10"
    max_output: 1048576
    key: args.id+'/x'
    schema:
      properties:
        n:
          maximum: 9007199254740993
          minimum: 0.10000000000000000001
          const: 1e3
          title: '1'
...
`

func TestSpellingsOfOneConfigAgree(t *testing.T) {
	for name, text := range map[string]string{
		"clean": clean, "untidy": untidy, "crlf": strings.ReplaceAll(untidy, "\n", "\r\n"), "bom": "\ufeff" + clean,
	} {
		t.Run(name, func(t *testing.T) {
			setup := start(t, parse(t, text)).Setup()
			refund := setup.Catalog.Tool(t.Context(), "refund")
			_, address := refund.Actuator.Destination()
			got := fmt.Sprintf("%s %q\n%s\n%s %s %s %s %d\n%s", setup.Namespace, setup.Keys, setup.Policy.Document,
				address, refund.Version, refund.Effect, refund.Timeout, refund.MaxOutput, refund.Schema)
			want := `shop map["list":"" "refund":"args.id+\"/x\""]
{"default":"deny","rules":[{"name":"big","tools":["refund"],"when":"args.n>100&&args.id!=\"a\"","then":"ask","reason":"over 100","quorum":2,"approvers":["approver"],"expires":"4h0m0s"},{"name":"rest","then":"allow"}]}
PUT http://127.0.0.1:9000/refunds 1.10 admin 1m30s 1048576
{"properties":{"n":{"maximum":9007199254740993,"minimum":0.10000000000000000001,"const":1e3,"title":"1"}}}`
			if got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
			judged := setup.Policy.Judge(&domain.Facts{Tool: domain.ToolRef{Name: "refund"}, Arguments: arguments(t, `{"n":100.01,"id":"b"}`)})
			if judged.Reason != "big: over 100" || judged.Expires != 4*time.Hour || judged.Needs[0].Quorum != 2 {
				t.Errorf("judged %+v", judged)
			}
		})
	}
}

func TestBuiltinAsksAndHasNoTools(t *testing.T) {
	setup := start(t, config.Builtin()).Setup()
	if got := string(setup.Policy.Document); got != `{"default":"ask","rules":[]}` || len(setup.Catalog.Tools(t.Context())) != 0 {
		t.Errorf("got %s", got)
	}
}

func TestLoadNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "large.yaml")
	if err := os.WriteFile(path, []byte(strings.Repeat("# padding\n", 1<<17)), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := config.Load(path); err == nil || err.Error() != path+":1: the file is larger than 1 MiB" {
		t.Errorf("got %v", err)
	}
}
