package sqlite

import "context"

// Pragma runs a pragma on the write connection and returns its value.
func (s *Store) Pragma(ctx context.Context, pragma string) (value string, err error) {
	err = s.writer.use(ctx, func(c *connection) error {
		return c.conn.QueryRowContext(ctx, "PRAGMA "+pragma).Scan(&value)
	})
	return value, err
}
