package harness

import (
	. "github.com/onsi/ginkgo/v2"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/sim/payments"
)

// Specs for Put, of Tools that call the server of World.Payments.
const (
	ByOrder  = `inputSchema: {type: object, properties: {order: {type: string}, cents: {type: integer}}, required: [order]}`
	GetOrder = `providerRef: {name: payments}, http: {method: GET, path: "/orders/{order}"}, ` + ByOrder
	Refund   = `providerRef: {name: payments}, http: {method: POST, path: /refunds}, ` + ByOrder
)

// Payments provides a simulated payment server as "payments", with the paid orders of 5000 cents.
func (w *World) Payments(options payments.Options, more ...string) *payments.Server {
	GinkgoHelper()
	server := payments.New(options)
	for _, order := range []string{"A-1", "A-2", "A-3"} {
		server.AddOrder(order, 5000)
	}
	w.Provide("payments", v1alpha1.ProtocolHTTP, server, more...)
	return server
}
