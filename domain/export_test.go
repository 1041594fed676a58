package domain

// EventTypes lets a test notice an event that it has no sample of.
var EventTypes = eventTypes
