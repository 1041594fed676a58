package writ

default allow := false

allow if {
	input.tool.name == "refund"
	"agent" in input.principal.roles
	input.args.amount <= 100
}
