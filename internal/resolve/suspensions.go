package resolve

import (
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
)

const rememberedSuspensions = 10_000

// Suspensions remembers which Agents were suspended when last seen. A task that is queued or in the middle of a write
// may look at its Agent only after that has been suspended and deleted.
type Suspensions struct{ agents *lru.Cache }

// NewSuspensions knows of none.
func NewSuspensions() *Suspensions { return &Suspensions{lru.New(rememberedSuspensions)} }

// Note is the transform of the informer of Agents. An event handler would run only after the cache has changed.
func (s *Suspensions) Note(object any) (any, error) {
	if agent, isAgent := object.(*v1alpha1.Agent); isAgent && agent.Spec.Suspend {
		s.agents.Add(client.ObjectKeyFromObject(agent), nil)
	} else if isAgent {
		s.agents.Remove(client.ObjectKeyFromObject(agent))
	}
	return cache.TransformStripManagedFields()(object)
}

func (s *Suspensions) has(agent types.NamespacedName) bool {
	_, found := s.agents.Get(agent)
	return found
}
