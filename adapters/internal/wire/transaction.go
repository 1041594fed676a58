// Package wire holds what all doors share: the JSON form of a transaction, and
// the principal of a request.
package wire

import (
	"encoding/json"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// StatusDryRun is the status of the answer to a dry run, which is no transaction.
const StatusDryRun domain.Status = "dry_run"

// Transaction is where a call stands.
type Transaction struct {
	ID            string           `json:"id,omitempty" format:"uuid" doc:"Absent in a dry run."`
	Attempt       string           `json:"attempt,omitempty" format:"uuid"`
	Tool          string           `json:"tool"`
	Key           string           `json:"key,omitempty"`
	Principal     string           `json:"principal"`
	Session       string           `json:"session,omitempty"`
	Status        domain.Status    `json:"status" enum:"executed,pending_approval,approved,sealed,blocked,in_flight,unknown,failed,dry_run"`
	Replayed      bool             `json:"replayed" doc:"The answer comes from the log; this request ran nothing."`
	Arguments     json.RawMessage  `json:"arguments,omitempty"`
	Decision      *domain.Decision `json:"decision,omitempty"`
	Approval      *Approval        `json:"approval,omitempty"`
	Seal          string           `json:"seal,omitempty"`
	Result        json.RawMessage  `json:"result,omitempty" doc:"The tool's answer: its JSON, or else its text as a string."`
	ResultOmitted *Omitted         `json:"result_omitted,omitempty" doc:"The result was too large to keep for replay."`
	Error         *domain.Failure  `json:"error,omitempty"`
	Contradicted  bool             `json:"contradicted,omitempty" doc:"A late outcome disagrees with a reconciliation."`
	Receipt       string           `json:"receipt,omitempty" doc:"A compact JWS; check it against /.well-known/jwks.json."`
	CreatedAt     time.Time        `json:"created_at,omitzero"`
}

// Approval is a transaction's latest ask.
type Approval struct {
	ID        domain.AskID    `json:"id"`
	State     domain.AskState `json:"state" enum:"pending,approved,declined,cancelled,expired"`
	Quorum    int             `json:"quorum" doc:"The most approvals that any of its rules needs."`
	Approvers []string        `json:"approvers" doc:"The principals who have approved."`
	Roles     []domain.Role   `json:"roles" doc:"The roles whose holders may answer."`
	Needs     []Need          `json:"needs"`
	Votes     []Vote          `json:"votes"`
	ExpiresAt time.Time       `json:"expires_at"`
}

// Need is what one asking rule demands.
type Need struct {
	Rule   string        `json:"rule,omitempty" doc:"Absent for the policy's default."`
	Quorum int           `json:"quorum"`
	Roles  []domain.Role `json:"roles"`
}

// Vote is one approval.
type Vote struct {
	By      string    `json:"by"`
	Comment string    `json:"comment,omitempty"`
	At      time.Time `json:"at"`
}

// Omitted describes a result that the log did not keep.
type Omitted struct {
	Digest domain.Digest `json:"digest"`
	Size   int           `json:"size"`
}

// Of gives the JSON form of an answer.
func Of(answer commands.Answer) Transaction {
	attempt := answer.Transaction.Current()
	t := Transaction{
		ID:           attempt.Claim.Transaction.String(),
		Attempt:      attempt.ID().String(),
		Tool:         attempt.Tool.Name,
		Key:          attempt.Claim.Key,
		Principal:    attempt.Claim.Principal.Name,
		Session:      attempt.Claim.Session,
		Status:       attempt.Status,
		Replayed:     answer.Replayed,
		Arguments:    attempt.Claim.Arguments,
		Seal:         answer.Seal,
		Result:       answer.Result,
		Error:        attempt.Failure,
		Contradicted: attempt.Contradicted,
		CreatedAt:    attempt.ClaimedAt,
	}
	if attempt.Ruling != nil {
		t.Decision = &attempt.Ruling.Decision
	}
	if attempt.Ask != nil {
		t.Approval = approvalOf(attempt.Ask)
	}
	if output := attempt.Output(); output.Omitted() && answer.Result == nil {
		t.ResultOmitted = &Omitted{output.Digest, output.Size}
	}
	if attempt.Ending != nil {
		t.Receipt = attempt.Ending.Receipt
	}
	return t
}

// OfTrial gives the JSON form of a dry run.
func OfTrial(call domain.Call, trial commands.Trial) Transaction {
	return Transaction{
		Tool: call.Tool, Key: trial.Key, Principal: call.Principal.Name, Session: call.Session, Status: StatusDryRun,
		Arguments: call.Arguments.JSON(), Decision: &trial.Decision, Error: trial.Failure,
	}
}

func approvalOf(ask *domain.Ask) *Approval {
	approval := &Approval{
		ID: ask.Ask, State: ask.State, Quorum: ask.Quorum(), Approvers: ask.Approvers(), Roles: ask.Roles(),
		Votes: []Vote{}, ExpiresAt: ask.ExpiresAt,
	}
	for _, need := range ask.Needs {
		approval.Needs = append(approval.Needs, Need{need.Rule, need.Count(), need.Roles()})
	}
	for _, vote := range ask.Votes {
		approval.Votes = append(approval.Votes, Vote{vote.By, vote.Comment, vote.At})
	}
	return approval
}
