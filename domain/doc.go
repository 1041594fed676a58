// Package domain holds Writ's events, the aggregates that decide and fold them,
// and the composition of rules into a verdict. It does no I/O and has no clock
// and no randomness: time and ids come in as values.
package domain
