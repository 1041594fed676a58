package eventstore

import (
	"context"
	"errors"
)

// Stage says whether a store takes appends.
type Stage string

// The stages of a store. A new one is live.
const (
	StageLive Stage = "live"
	// StageFilling is being filled from another store, and is not yet the whole log.
	StageFilling Stage = "filling"
	// StageRetired has been closed for good, so that its log can move to another store.
	StageRetired Stage = "retired"
)

// Standing is where a store is in a move.
type Standing struct {
	Stage Stage
	// Origin is the ID of the store that it was filled from, if any.
	Origin string
}

var (
	// ErrNotLive is an append to a store that is filling or retired. Nothing landed.
	ErrNotLive = errors.New("the store takes no appends, since its log is moving or has moved")
	// ErrOccupied is a store that cannot be filled, since it holds another log.
	ErrOccupied = errors.New("the store holds another log")
)

// Movable is a store that a log can be moved out of and into. Each step is
// durable once it returns, and may be repeated.
type Movable interface {
	Store

	// Standing reads the store's stage afresh.
	Standing(ctx context.Context) (Standing, error)

	// Retire makes every later append fail with ErrNotLive, in every process. A
	// store that cannot fence a process which already has it open says so in its docs.
	Retire(ctx context.Context) error

	// BeginFill makes a live store that has no records, or one already filling from
	// this origin, a filling one. Any other gives ErrOccupied.
	BeginFill(ctx context.Context, origin string) error

	// Fill adds records to a filling store, in order, each at its own stream and
	// version, or else fails with ErrConflict. A prefix may land. Positions are the store's own.
	Fill(ctx context.Context, records []Stored) error

	// FinishFill makes a filling store live.
	FinishFill(ctx context.Context) error
}
