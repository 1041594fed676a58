package executor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"
)

const (
	// requestTimeout leaves Writ time to fetch the inputs of its rules on a result.
	requestTimeout                   = 30 * time.Second
	firstReportPause, maxReportPause = 100 * time.Millisecond, 5 * time.Second
)

type redemption struct {
	Seal      string          `json:"seal"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

type outcome struct {
	Attempt string          `json:"attempt"`
	Status  string          `json:"status"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   string          `json:"error,omitempty"`
}

// transaction is the part of Writ's answer that a guard reads.
type transaction struct {
	ID       string          `json:"id"`
	Attempt  string          `json:"attempt"`
	Status   string          `json:"status"`
	Timeout  string          `json:"timeout,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
	Omitted  json.RawMessage `json:"result_omitted,omitempty"`
	Withheld bool            `json:"result_withheld,omitempty"`
	Error    json.RawMessage `json:"error,omitempty"`

	timeout time.Duration
}

// brief is what a caller gets in place of a result that it may not see.
func (t transaction) brief() transaction {
	return transaction{ID: t.ID, Attempt: t.Attempt, Status: t.Status, Withheld: true, Error: t.Error}
}

// redeem asks once. After a lost answer it reports nothing, since the seal may have gone to another instance of this service.
func (g *Guard) redeem(ctx context.Context, asked redemption) (transaction, *problem) {
	redeemed, err := post(ctx, g, "/v1/seals/redeem", asked)
	if err == nil {
		redeemed.timeout, err = time.ParseDuration(redeemed.Timeout)
	}
	switch refusal, refused := errors.AsType[*problem](err); {
	case err == nil:
		return redeemed, nil
	case refused && (refusal.Status == http.StatusForbidden || refusal.Status == http.StatusConflict || refusal.isAboutBody()):
		return redeemed, refusal
	default:
		g.config.Log.Error("could not redeem a seal at Writ", "tool", asked.Tool, "error", err)
		return redeemed, &problem{http.StatusServiceUnavailable, "the seal could not be checked with Writ, so nothing ran here"}
	}
}

func (p *problem) isAboutBody() bool {
	return p.Status == http.StatusBadRequest || p.Status == http.StatusRequestEntityTooLarge
}

// report keeps trying, since only this process knows what happened, and Writ takes the same report twice.
func (g *Guard) report(ctx context.Context, id string, reported outcome) (transaction, error) {
	ctx, stop := context.WithTimeout(ctx, g.config.ReportFor)
	defer stop()
	for pause := firstReportPause; ; pause = min(2*pause, maxReportPause) {
		recorded, err := post(ctx, g, "/v1/transactions/"+url.PathEscape(id)+"/outcome", reported)
		switch refusal, refused := errors.AsType[*problem](err); {
		case refused && refusal.isAboutBody() && reported.Result != nil:
			reported.Result, reported.Error = nil, cmp.Or(reported.Error, "Writ could not take the result: "+refusal.Detail)
			continue
		case err == nil, refused && refusal.Status < http.StatusInternalServerError && refusal.Status != http.StatusTooManyRequests:
			return recorded, err
		}
		select {
		case <-ctx.Done():
			return recorded, err
		case <-time.After(pause):
		}
	}
}

func post[Body redemption | outcome](ctx context.Context, g *Guard, path string, body Body) (answer transaction, _ error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		return answer, err
	}
	ctx, stop := context.WithTimeout(ctx, requestTimeout)
	defer stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.config.URL+path, &text)
	if err != nil {
		return answer, err
	}
	request.Header.Set("Authorization", "Bearer "+g.config.Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := g.config.Client.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		err = json.NewDecoder(response.Body).Decode(&answer)
		return answer, err
	}
	refusal := &problem{}
	_ = json.NewDecoder(response.Body).Decode(refusal)
	refusal.Status = response.StatusCode
	return answer, refusal
}
