package main

import (
	"fmt"
	"os"

	"github.com/writ-kernel/writ/adapters/httpapi"
	"github.com/writ-kernel/writ/domain"
)

// printTransaction says where a call stands, and what can be done next.
func (a *app) printTransaction(t httpapi.Transaction) error {
	if a.json {
		return printJSON(a.out, t)
	}
	fields := fieldList{a.out}
	fields.add("status", describeStatus(t))
	fields.add("transaction", t.ID)
	if t.Decision != nil && (t.Error == nil || t.Error.Message != t.Decision.Reason || t.ID == "") {
		fields.add("decision", commented(string(t.Decision.Verdict), t.Decision.Reason))
	}
	if t.Status == domain.StatusPendingApproval {
		fields.add("why", t.Decision.Reason)
		fields.add("needs", fmt.Sprintf("%s; has %d", describeNeeds(*t.Approval), len(t.Approval.Approvers)))
	} else {
		fields.add("error", describeFailure(t.Error))
	}
	fields.addJSON("result", t.Result)
	if t.ResultOmitted != nil {
		fields.add("result", fmt.Sprintf("%d bytes, too large to keep; its digest is %s", t.ResultOmitted.Size, t.ResultOmitted.Digest))
	}
	fields.add("next", a.nextStep(t))
	return nil
}

func describeStatus(t httpapi.Transaction) string {
	status := string(t.Status)
	if t.Status == domain.StatusBlocked || t.Status == domain.StatusFailed {
		status += ": " + string(t.Error.Class)
	}
	if t.Contradicted {
		status = commented(status, "a late outcome contradicts its reconciliation")
	}
	if t.Replayed {
		status = commented(status, "replayed from the log")
	}
	return status
}

func describeFailure(failure *domain.Failure) string {
	if failure == nil {
		return ""
	}
	return string(failure.Class) + ": " + failure.Message
}

func (a *app) nextStep(t httpapi.Transaction) string {
	switch t.Status {
	case domain.StatusPendingApproval:
		return "writ approve " + string(t.Approval.ID) + a.sameFlags()
	case domain.StatusApproved:
		return "a running Writ with this tool runs it now; with none, it runs when its caller sends it again"
	case domain.StatusInFlight:
		return "send it again with --wait; if its process died, it becomes unknown after the tool's time-out"
	case domain.StatusUnknown:
		return "check at the tool, then: writ reconcile " + t.ID + " --attempt " + t.Attempt + " --status executed|blocked" + a.sameFlags()
	default:
		return ""
	}
}

// sameFlags makes a suggested command work on the same Writ as this one.
func (a *app) sameFlags() (flags string) {
	for _, flag := range []struct{ name, variable, value string }{
		{"server", "WRIT_SERVER", a.server}, {"config", "WRIT_CONFIG", a.config},
		{"data", "WRIT_DATA", a.data}, {"key-file", "WRIT_KEY_FILE", a.keyFile},
	} {
		if flag.value != "" && flag.value != os.Getenv(flag.variable) {
			flags += " --" + flag.name + " " + shellWord(flag.value)
		}
	}
	// A store's URL may hold a password, so it is not repeated.
	if a.store != "" && a.store != os.Getenv("WRIT_STORE") {
		flags += " --store …"
	}
	return flags
}
