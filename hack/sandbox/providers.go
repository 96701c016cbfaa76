package sandbox

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/payments"
)

// The payment server starts with the paid orders.
const (
	orders = 9
	// OrderCents is what each order cost.
	OrderCents = 4200
)

// Providers are the simulated servers. Their URLs are in the Secret "simulated".
type Providers struct {
	// Overloaded is a model that never answers anything else.
	Overloaded *llm.Provider
	// Payments keeps its books in memory.
	Payments *payments.Server

	server *http.Server
}

func startProviders(ctx context.Context, kube client.Client) (*Providers, error) {
	secret := &corev1.Secret{Namespace: Namespace, Name: "simulated"}
	if err := kube.Get(ctx, client.ObjectKeyFromObject(secret), secret); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	listener, err := listen(string(secret.Data["address"]))
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	p := &Providers{
		Overloaded: llm.New(llm.Config{}, llm.Always(llm.Fail(llm.Overloaded))),
		Payments:   payments.New(payments.Options{Keys: true}),
		server:     &http.Server{Handler: mux},
	}
	for i := range orders {
		p.Payments.AddOrder(fmt.Sprint("A-", i+1), OrderCents)
	}
	data := map[string][]byte{"address": []byte(listener.Addr().String())}
	for name, handler := range map[string]http.Handler{
		"model": llm.New(llm.Config{}, playClerk), "overloaded-model": p.Overloaded, "payments": p.Payments,
	} {
		mux.Handle("/"+name+"/", http.StripPrefix("/"+name, handler))
		data[name] = fmt.Appendf(nil, "http://%s/%s", listener.Addr(), name)
	}
	if _, err := controllerutil.CreateOrUpdate(ctx, kube, secret, func() error {
		secret.Labels, secret.Data = map[string]string{v1alpha1.CredentialsLabel: "true"}, data
		return nil
	}); err != nil {
		_ = listener.Close()
		return nil, err
	}
	go func() { _ = p.server.Serve(listener) }() // It ends when Run closes the server.
	return p, nil
}

// listen takes the last run's address if it is free, because a write under way needs a person's word to go elsewhere.
func listen(last string) (net.Listener, error) {
	if last != "" {
		if listener, err := net.Listen("tcp", last); err == nil {
			return listener, nil
		}
	}
	return net.Listen("tcp", "127.0.0.1:0")
}

var orderID = regexp.MustCompile(`\bA-\d+\b`)

// playClerk looks up the order that the prompt names and refunds it, as far as the tools on offer allow.
func playClerk(r *llm.Request) llm.Answer {
	offered := func(tool string) bool {
		return slices.ContainsFunc(r.Tools, func(d llm.Declaration) bool { return d.Name == tool })
	}
	order, results := orderID.FindString(r.Prompt()), r.Results()
	if order == "" || !offered("get-order") {
		return llm.Say("This is a simulated model. It can only look up and refund orders.")
	}
	if len(results) == 0 {
		return llm.Use("get-order", fmt.Sprintf(`{"order":%q}`, order))
	}
	last := results[len(results)-1].Text
	id, cents, state := gjson.Get(last, "id").Str, gjson.Get(last, "cents").Int(), gjson.Get(last, "state").Str
	switch {
	case !gjson.Valid(last) || id == "":
		return llm.Say("I stopped at this result: " + last)
	case len(results) > 1:
		return llm.Say(fmt.Sprintf("Refunded %d cents for order %s (%s).", cents, order, id))
	case state == "paid" && offered("refund"):
		return llm.Use("refund", fmt.Sprintf(`{"order":%q,"cents":%d}`, order, cents))
	}
	return llm.Say(fmt.Sprintf("Order %s cost %d cents and is %s.", order, cents, state))
}
