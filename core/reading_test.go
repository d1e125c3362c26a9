package core_test

import (
	"testing"

	"github.com/toolsift/toolsift/core/fastmodel"
)

const orders = `Order ID,customer_id,Store,Origin,Destination,Total,Quantity,Complaints,Order Date
1001,7,Harbour,Lyon,Porto,20,2,0,2024-01-05
1002,7,Harbour,Lyon,Ghent,30,1,1,2024-02-10
1003,8,Airport,Ghent,Lyon,500,10,0,2023-12-28
1004,7,Harbour,Turin,Porto,40,3,2,2024-03-15
1005,9,Station,Turin,Ghent,300,4,0,2023-06-01
1006,9,Station,Lyon,Porto,250,1,0,2024-03-20
`

func TestQuestionsOfATableWithKeys(t *testing.T) {
	ix := build(fastmodel.Model(), source("export.csv", orders))
	wantRightOrDeclined(t, ix, map[string]any{
		"how many orders are there?":          6.0,
		"how many orders over $100 in 2024?":  1.0,
		"how many orders went to Lyon?":       1.0,
		"how many orders are from Lyon?":      3.0,
		"how many orders have no complaints?": 4.0,
		"how many customers are there?":       3.0,
		"how many orders for customer 7?":     3.0,
		"what is the average order total?":    190.0,
		"what is the store of order 1003?":    "Airport",
		"what is the largest order?":          1003.0,
		"how many items did Harbour order?":   6.0,
		"number of orders by store":           "Harbour: 3; Station: 2; Airport: 1",
		"quantity by store":                   "Airport: 10; Harbour: 6; Station: 5",
		"which store has the most orders?":    "Harbour",
		"which store spent the most?":         "Station",
		"which store improvised the most?":    nil,
	})
}
