// Package executor is net/http middleware for a service that does the work of
// Writ's external tools. It lets a request through only once Writ has redeemed its
// seal, and reports what the handler did. It needs nothing but the standard library.
package executor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"
	"time"
)

const (
	// SealHeader is where a caller puts its seal.
	SealHeader = "Writ-Seal"
	// TransactionHeader has the transaction's id, on the request that the handler gets and on the response.
	// It is the same for every attempt under one key, so a lookup can ask by it.
	TransactionHeader = "Writ-Transaction"

	// maxBodyBytes is the most that Writ takes in a request.
	maxBodyBytes = 4 << 20
)

// Config says how to reach Writ.
type Config struct {
	// URL is Writ's, such as http://127.0.0.1:7420. Token is that of a principal with the role executor.
	URL, Token string
	// Client is http.DefaultClient when nil.
	Client *http.Client
	// ReportFor is how long to keep trying to report an outcome; 0 is a minute.
	ReportFor time.Duration
	// Log hears of outcomes that could not be reported. The default is slog.Default.
	Log *slog.Logger
}

// Guard wraps handlers. It is safe for concurrent use.
type Guard struct{ config Config }

// New checks a config and connects to nothing.
func New(config Config) (*Guard, error) {
	config.URL, config.Token = strings.TrimRight(strings.TrimSpace(config.URL), "/"), strings.TrimSpace(config.Token)
	if address, err := url.Parse(config.URL); err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, errors.New("executor: URL must be a whole http:// or https:// address")
	}
	if config.Token == "" {
		return nil, errors.New("executor: Token is empty")
	}
	config.Client, config.Log = cmp.Or(config.Client, http.DefaultClient), cmp.Or(config.Log, slog.Default())
	config.ReportFor = cmp.Or(config.ReportFor, time.Minute)
	return &Guard{config}, nil
}

// Arguments gives the JSON object that a request stands for. It must take in
// everything that the handler acts on, since the seal covers nothing else.
type Arguments func(request *http.Request, body []byte) (json.RawMessage, error)

// Tool guards a handler whose request body is the named tool's arguments, as JSON.
// It refuses a query, and a ServeMux route with a wildcard or a subtree, which the seal would not cover.
// The handler must not act on anything else in the request, such as a header.
//
// The handler's context ends at the tool's time-out, and not when the caller hangs up. Its
// status is the outcome: 2xx is executed, a 4xx other than 408 and 409 promises that nothing
// ran, and anything else is unknown. Its response is held back until Writ has recorded it.
func (g *Guard) Tool(name string, next http.Handler) http.Handler {
	return g.ToolWith(name, jsonBody, next)
}

func jsonBody(request *http.Request, body []byte) (json.RawMessage, error) {
	if request.URL.RawQuery != "" || strings.Contains(strings.TrimSuffix(request.Pattern, "{$}"), "{") || strings.HasSuffix(request.Pattern, "/") {
		return nil, errors.New("the seal covers only the body, so the URL can have no query, and its route no wildcard or subtree")
	}
	// One text can be both JSON and a form, with other values in each.
	request.Header.Set("Content-Type", "application/json")
	request.Header.Del("Content-Encoding")
	if len(body) == 0 {
		return json.RawMessage("{}"), nil
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, errors.New("the body is not JSON")
	}
	return body, checkNames(value)
}

// checkNames refuses names that differ only in case. Rules tell them apart, and encoding/json does not.
func checkNames(value any) error {
	members, _ := value.([]any)
	object, _ := value.(map[string]any)
	seen := make(map[string]bool, len(object))
	for name, member := range object {
		folded := strings.ToLower(strings.ToUpper(name))
		if seen[folded] {
			return fmt.Errorf("two names in the body differ only in case from %.80q", folded)
		}
		seen[folded], members = true, append(members, member)
	}
	for _, member := range members {
		if err := checkNames(member); err != nil {
			return err
		}
	}
	return nil
}

// ToolWith is Tool for a handler that takes its arguments in another way, such as from its path.
func (g *Guard) ToolWith(name string, arguments Arguments, next http.Handler) http.Handler {
	if name == "" {
		panic("executor: a guarded handler needs its tool's name, or any tool's seal would open it")
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Once Writ is asked, the seal may be spent, and a caller that leaves must not make that unknown.
		r = r.Clone(context.WithoutCancel(r.Context()))
		asked, refusal := read(w, r, name, arguments)
		if refusal != nil {
			refusal.send(w)
			return
		}
		began := time.Now()
		redeemed, refusal := g.redeem(r.Context(), asked)
		if refusal != nil {
			refusal.send(w)
			return
		}
		r.Header.Del(SealHeader)
		r.Header.Set(TransactionHeader, redeemed.ID)
		w.Header().Set(TransactionHeader, redeemed.ID)
		g.answer(r.Context(), w, redeemed, g.run(next, r, began.Add(redeemed.timeout)))
	})
}

func read(w http.ResponseWriter, r *http.Request, tool string, arguments Arguments) (redemption, *problem) {
	asked := redemption{Tool: tool, Seal: r.Header.Get(SealHeader)}
	if asked.Seal == "" {
		return asked, &problem{http.StatusForbidden, fmt.Sprintf("this needs a seal: call the tool %s through Writ, and send its seal in the header %s", tool, SealHeader)}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return asked, &problem{http.StatusRequestEntityTooLarge, "the body is larger than 4 MiB"}
	}
	if r.Body = io.NopCloser(bytes.NewReader(body)); err == nil {
		asked.Arguments, err = arguments(r, body)
	}
	if r.Body = io.NopCloser(bytes.NewReader(body)); err == nil && !json.Valid(asked.Arguments) {
		err = errors.New("the arguments are not JSON")
	}
	if err != nil {
		return asked, &problem{http.StatusBadRequest, err.Error()}
	}
	return asked, nil
}

func (g *Guard) run(next http.Handler, r *http.Request, deadline time.Time) (held *response) {
	held = &response{header: http.Header{}}
	if !time.Now().Before(deadline) {
		(&problem{http.StatusForbidden, "the tool's time-out passed before it could start"}).send(held)
		return held
	}
	ctx, stop := context.WithDeadline(r.Context(), deadline)
	defer stop()
	defer func() {
		if cause := recover(); cause != nil {
			g.config.Log.Error("a guarded handler panicked", "transaction", r.Header.Get(TransactionHeader), "cause", cause, "stack", string(debug.Stack()))
			held = &response{header: http.Header{}}
			(&problem{http.StatusInternalServerError, "the handler panicked"}).send(held)
		}
	}()
	next.ServeHTTP(held, r.WithContext(ctx))
	return held
}

// answer shows the handler's response only if Writ's rules have seen it and let it through.
func (g *Guard) answer(ctx context.Context, w http.ResponseWriter, redeemed transaction, held *response) {
	reported := held.outcome(redeemed.Attempt)
	recorded, err := g.report(ctx, redeemed.ID, reported)
	switch {
	case err != nil:
		g.config.Log.Error("could not report an outcome to Writ", "transaction", redeemed.ID, "attempt", redeemed.Attempt, "status", reported.Status, "error", err)
		(&problem{http.StatusBadGateway, "the call is " + reported.Status + ", but Writ could not be told, so its result is not shown; do not send it again under another key"}).send(w)
	case recorded.Withheld, recorded.Attempt != redeemed.Attempt, held.body.Len() > 0 && recorded.Result == nil && recorded.Omitted == nil, held.overflowed:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(held.code())
		_ = json.NewEncoder(w).Encode(recorded.brief())
	default:
		held.sendTo(w)
	}
}
