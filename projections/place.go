package projections

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/writ-kernel/writ/eventstore"
)

// ErrForeignPlace is a place that this log does not have. Going on from it could skip or repeat changes.
var ErrForeignPlace = errors.New("the place is not in this log")

// Place is a position, with the store in which alone it means anything. The zero Place is the start of any log.
type Place struct {
	Store    string
	Position eventstore.Position
}

func (p Place) String() string { return fmt.Sprintf("%d@%s", p.Position, p.Store) }

// ParsePlace reads what String wrote, or "0" for the zero Place.
func ParsePlace(text string) (place Place, ok bool) {
	number, store, _ := strings.Cut(text, "@")
	position, err := strconv.ParseUint(number, 10, 63)
	return Place{store, eventstore.Position(position)}, text == "0" || (err == nil && store != "")
}
