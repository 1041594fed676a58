package projections

import (
	"database/sql"
	"encoding/json"
)

// jsonOf spells a value that came out of the log's JSON, and so cannot fail to go back in.
func jsonOf[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}

type jsonColumn[T any] struct{ into *T }

func fromJSON[T any](into *T) sql.Scanner { return jsonColumn[T]{into} }

func (c jsonColumn[T]) Scan(column any) error {
	text, _ := column.(string)
	return json.Unmarshal([]byte(text), c.into)
}
