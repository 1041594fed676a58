package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/writ-kernel/writ/commands"
)

// settings spells a destination's env, headers and request with ${…} left as it is. An
// approval then survives a new secret, but not a switch from staging to production.
func (d *destination) settings() string {
	var parts []string
	for _, variable := range d.program.env {
		parts = append(parts, fmt.Sprintf(" env %+q=%+q", variable.name, variable.text))
	}
	for _, header := range d.endpoint.headers {
		parts = append(parts, fmt.Sprintf(" header %+q=%+q", strings.ToLower(header.name), header.text))
	}
	for _, part := range d.endpoint.request.parts {
		parts = append(parts, fmt.Sprintf(" request %+q=%s", part.name, part.spelling()))
	}
	slices.Sort(parts)
	return strings.Join(parts, "")
}

// bound adds a destination's settings to the address that approvals are bound to.
type bound struct {
	commands.Actuator
	settings string
}

func (b bound) Destination() (kind, address string) {
	kind, address = b.Actuator.Destination()
	return kind, address + b.settings
}
