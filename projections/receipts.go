package projections

import (
	"context"
	"database/sql"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

// The receipt itself stays in the event that holds it.
const receiptsSchema = `
CREATE TABLE receipts (id TEXT PRIMARY KEY, tx TEXT NOT NULL, version INTEGER NOT NULL) STRICT, WITHOUT ROWID;`

const saveReceipt = `INSERT INTO receipts VALUES (?, ?, ?)`

// ReceiptPlace is the event that holds a receipt.
type ReceiptPlace struct {
	Transaction uuid.UUID
	Version     eventstore.Version
}

type receiptRow struct {
	id uuid.UUID
	ReceiptPlace
}

func (r receiptRow) values() []any {
	return []any{r.id.String(), r.Transaction.String(), int64(r.Version)}
}

// Receipt finds a receipt by its own id.
func (v *Views) Receipt(ctx context.Context, id uuid.UUID) (ReceiptPlace, error) {
	scan := func(rows *sql.Rows, place *ReceiptPlace) error { return rows.Scan(&place.Transaction, &place.Version) }
	found, err := list(ctx, v, scan, `SELECT tx, version FROM receipts WHERE id = ?`, id.String())
	if err != nil {
		return ReceiptPlace{}, err
	}
	if len(found) == 0 {
		return ReceiptPlace{}, domain.Errorf(domain.ErrNotFound, "no such receipt")
	}
	return found[0], nil
}
