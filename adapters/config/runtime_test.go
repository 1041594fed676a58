package config_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/writ-kernel/writ/adapters/config"
	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

func actuate(t *testing.T, started *config.Runtime, name string) commands.Outcome {
	t.Helper()
	tool := started.Setup().Catalog.Tool(t.Context(), name)
	if tool == nil {
		t.Fatalf("no tool %s", name)
	}
	return run(t, tool)
}

func run(t *testing.T, tool *commands.Tool) commands.Outcome {
	return tool.Actuator.Actuate(t.Context(), commands.Dispatch{
		Arguments: json.RawMessage(`{}`), MaxOutput: 1 << 16, Seal: func() string { return "seal" },
	})
}

const withVariables = `tools:
  t:
    http:
      url: ${BASE}/pay
      headers: {Authorization: "Bearer ${SECRET}", X-Plain: "$${kept} $5"}
`

func TestVariablesAreFilledIn(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.URL.Path, "|", r.Header.Get("Authorization") == "Bearer s=${BASE}", "|", r.Header.Get("X-Plain"))
	}))
	defer server.Close()
	outcome := actuate(t, start(t, parse(t, withVariables), "BASE="+server.URL, "SECRET=s=${BASE}\n"), "t")
	if got := string(outcome.Output); outcome.Status != domain.StatusExecuted || got != "/pay|true|${kept} $5" {
		t.Errorf("got %s, %s", outcome.Status, got)
	}
}

func TestMissingVariablesAreNamed(t *testing.T) {
	_, err := parse(t, withVariables).Start([]string{"BASE=nowhere"}, nil)
	want := `writ.yaml:4: url must be a whole http:// or https:// address, once its variables are filled in
writ.yaml:5: the variable SECRET, which Authorization needs, is unset or empty`
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v", err)
	}
}

func TestChildrenGetNoSecretsAndTheConfigsFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs env and cat")
	}
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "sub"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "sub", "note"), []byte("found"), 0o600); err != nil {
		t.Fatal(err)
	}
	parsed, err := config.Parse(filepath.Join(dir, "writ.yaml"), []byte(withVariables+`
  env: {command: env, env: {OWN: "${PASSED}", KEPT_TOO: 2}}
  here: {command: [cat, sub/note]}
  below: {command: [cat, note], dir: sub}
principals: {bot: {token_env: BOT}}
`))
	if err != nil {
		t.Fatal(err)
	}
	started := start(t, parsed, "BASE=http://localhost", "SECRET=s", "BOT=b", "WRIT_TOKEN=w", "PASSED=p", "KEPT=1", "KEPT_TOO=1")
	// The actuator adds its own variables at the end.
	for name, want := range map[string]string{"env": "KEPT=1\nKEPT_TOO=2\nOWN=p\n", "here": "found", "below": "found"} {
		if got := string(actuate(t, started, name).Output); strings.Split(got, "WRIT_TRANSACTION=")[0] != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
