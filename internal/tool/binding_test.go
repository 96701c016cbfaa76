package tool_test

import (
	"encoding/json"
	"net/url"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"holdfast.dev/holdfast/internal/tool"
	"holdfast.dev/holdfast/test/footprint"
)

func route(method, path string) tool.Binding {
	return tool.Binding{HTTP: &tool.HTTPBinding{Method: method, Path: path}}
}

func request(b tool.Binding, args string) *tool.HTTPRequest {
	GinkgoHelper()
	Expect(b.Check()).To(Succeed())
	r, err := b.Request([]byte(args), "k1")
	Expect(err).NotTo(HaveOccurred())
	return r.HTTP
}

var _ = Describe("Binding", func() {
	DescribeTable("puts arguments in the URL", func(path, args, want string) {
		Expect(request(route("GET", path), args)).To(Equal(&tool.HTTPRequest{Method: "GET", Target: want}))
	},
		Entry(nil, "", `{}`, ""),
		Entry(nil, "/orders/{id}", `{"id":9007199254740993,"full":true,"none":null}`, "/orders/9007199254740993?full=true"),
		Entry(nil, "/o/{id}", `{"id":"a/b?c=d#e%2e"}`, "/o/a%2Fb%3Fc%3Dd%23e%252e"),
		Entry(nil, "/o/{id}", `{"id":"中é\u2e2e"}`, "/o/%E4%B8%AD%C3%A9%E2%B8%AE"),
		Entry(nil, "/s?v=1", `{"q":"a&b=c d","tag":["x","y"],"f":{"a":1}}`, "/s?v=1&f%5Ba%5D=1&q=a%26b%3Dc+d&tag=x&tag=y"),
		Entry(nil, "/s{?q,tag*}", `{"tag":["é","y"]}`, "/s?tag=%C3%A9&tag=y"),
		Entry(nil, "/s{?q}{&page}", `{"page":2}`, "/s?page=2"),
		Entry(nil, "{/a,b}{.ext}", `{"a":"x","b":"y","ext":"json"}`, "/x/y.json"),
	)

	It("refuses a form that its nesting makes larger than the limit", func() {
		binding := route("POST", "/o")
		binding.HTTP.Form = true
		args := `{"` + strings.Repeat("n", 64<<10) + `":[` + strings.Repeat("1,", 64) + `1]}`
		Expect(binding.Request([]byte(args), "")).Error().To(MatchError(ContainSubstring("more than 4194304 bytes")))
	})

	ones := "[" + strings.Repeat("1,", 2000) + "1]"
	DescribeTable("makes a query with work in proportion to the arguments", func(args string) {
		Expect(footprint.Allocated(func() { request(route("GET", "/s{?Tag*}"), args) })).To(BeNumerically("<", 500*len(args)))
	},
		Entry("from two long lists", `{"Tag":`+ones+`,"id":`+ones+`}`),
		Entry("from nulls under a long name", `{"`+strings.Repeat("n", 16<<10)+`":[`+strings.Repeat("null,", 4000)+`1]}`),
	)

	DescribeTable("finds a parameter that is taken", func(added, want string) {
		Expect(tool.SharedParameter("z=1&a[b]=1&a=1&f[x]=1&f[y]=1", added)).To(Equal(want))
	},
		Entry(nil, "q=1&Z=1", "z"),
		Entry(nil, "a%5Bc%5D=1", "a[c]"),
		Entry(nil, "f=1", "f"),
		Entry(nil, "f[w]=1&ab=1&zz=1&=1", ""),
	)

	DescribeTable("refuses arguments that would leave their place", func(path, args, why string) {
		Expect(route("GET", path).Request([]byte(args), "")).Error().To(MatchError(ContainSubstring(why)))
	},
		Entry(nil, "/o/{id}", `{}`, `"id" is missing`),
		Entry(nil, "/o/{id}", `{"id":""}`, "empty"),
		Entry(nil, "/o/{id}", `{"id":"/"}`, "empty"),
		Entry(nil, "/o/{id}", `{"id":"."}`, `".."`),
		Entry(nil, "/o/{id}/x", `{"id":".."}`, `".."`),
		Entry(nil, "/o/{id}", `{"id":"../admin"}`, `".."`),
		Entry(nil, "/o/{id}", `{"id":"a\\..;x"}`, `".."`),
		Entry(nil, "/o/{a}{b}", `{"a":".","b":"."}`, `".."`),
		Entry(nil, "/o/{id}", `{"id":"\u0000"}`, "zero byte"),
		Entry(nil, "/o{/id*}", `{"id":["a","b"]}`, "must be a string"),
		Entry(nil, "/o{?f*}", `{"f":{"admin":"1"}}`, "must be a string"),
		Entry(nil, "/o?tenant=a", `{"Tenant":"b"}`, "set by the tool"),
		Entry(nil, "/o?f[tenant]=a", `{"f":{"tenant":"b"}}`, "set by the tool"),
		Entry(nil, "/o", `[]`, "must be a JSON object"),
		Entry(nil, "/o", `{"q":"`+strings.Repeat("x", tool.MaxTargetBytes)+`"}`, "the limit is"),
	)

	It("keeps any accepted text within its segment, unchanged", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			id := rapid.OneOf(rapid.String(), rapid.StringMatching(`[./\\?#%;2eE@:\r\n⸮]{0,6}`)).Draw(t, "id")
			args, _ := json.Marshal(map[string]string{"id": id})
			r, err := route("GET", "/a/{id}/b").Request(args, "")
			if err != nil {
				return
			}
			g := NewWithT(t)
			u, err := (&url.URL{Scheme: "https", Host: "example.com"}).Parse(r.HTTP.Target)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(u.Host + u.RawQuery + u.Fragment).To(Equal("example.com"))
			segments := strings.Split(u.EscapedPath(), "/")
			g.Expect(segments).To(HaveLen(4))
			g.Expect(url.PathUnescape(segments[2])).To(Equal(id))
		})
	})

	It("puts the rest in the body", func() {
		Expect(request(route("POST", "/o/{id}"), `{"id":"1","z":"<","n":12345678901234567890.10}`)).To(Equal(
			&tool.HTTPRequest{Method: "POST", Target: "/o/1", ContentType: "application/json", Body: `{"n":12345678901234567890.1,"z":"<"}`}))
		Expect(request(route("POST", "/o/{id}"), `{"id":"1"}`).Body).To(Equal("{}"))
		Expect(request(route("DELETE", "/o/{id}"), `{"id":"1"}`).Body).To(BeEmpty())
		Expect(request(route("PUT", "/batch"), `[1, 2]`).Body).To(Equal("[1,2]"))
	})

	It("nests a form with brackets", func() {
		b := route("POST", "/charges")
		b.HTTP.Form = true
		r := request(b, `{"amount":1e3,"items":[{"price":"a&b"}],"expand":["x"],"metadata":{},"none":null}`)
		Expect(r.ContentType).To(Equal("application/x-www-form-urlencoded"))
		Expect(url.ParseQuery(r.Body)).To(Equal(url.Values{"amount": {"1000"}, "items[0][price]": {"a&b"}, "expand[0]": {"x"}, "metadata": {""}}))
	})

	It("carries the key where the server takes it, whatever the model says", func() {
		b := route("POST", "/r")
		b.KeyHeader, b.Once = "Idempotency-Key", true
		Expect(request(b, `{}`)).To(And(HaveField("KeyHeader", "Idempotency-Key"), HaveField("Key", "k1"), HaveField("Once", true)))
		Expect(b.Request([]byte(`{}`), "")).Error().To(MatchError(ContainSubstring("has none")))

		b.KeyHeader, b.KeyArgument = "", "ref"
		Expect(request(b, `{"ref":"mine"}`)).To(And(HaveField("Body", `{"ref":"k1"}`), HaveField("Key", "")))

		Expect(tool.Binding{MCP: &tool.MCPBinding{Name: "r"}, KeyMeta: "example.com/key"}.Request(nil, "k1")).To(Equal(
			tool.Request{MCP: &tool.MCPRequest{Name: "r", Arguments: []byte("{}"), KeyMeta: "example.com/key", Key: "k1"}}))
	})

	DescribeTable("fails its check", func(b tool.Binding, why string) {
		Expect(b.Check()).To(MatchError(ContainSubstring(why)))
	},
		Entry(nil, tool.Binding{}, "exactly one"),
		Entry(nil, route("CONNECT", "/"), "http.method"),
		Entry(nil, route("GET", "/{+x}"), "leave its segment"),
		Entry(nil, route("GET", "/a{#x}"), "leave its segment"),
		Entry(nil, route("GET", "/{x:2}"), "cuts"),
		Entry(nil, route("GET", "/a{&x}"), "query"),
		Entry(nil, route("GET", "/a?b=1{?x}"), "query"),
		Entry(nil, route("GET", "/{x"), "RFC 6570"),
		Entry(nil, route("GET", "{x}"), "start with one /"),
		Entry(nil, route("GET", "//example.com/a"), "start with one /"),
		Entry(nil, route("GET", "https://example.com/a"), "start with one /"),
		Entry(nil, route("GET", "/a/../b"), `".."`),
		Entry(nil, route("GET", "/a#b"), "fragment"),
		Entry(nil, tool.Binding{HTTP: route("GET", "/").HTTP, KeyMeta: "k"}, "for MCP"),
		Entry(nil, tool.Binding{HTTP: route("GET", "/").HTTP, KeyHeader: "a b"}, "not a valid header"),
		Entry(nil, tool.Binding{HTTP: route("GET", "/").HTTP, KeyHeader: "host"}, "another use"),
		Entry(nil, tool.Binding{HTTP: route("GET", "/").HTTP, KeyHeader: "K", KeyArgument: "k"}, "at most one"),
	)
})
