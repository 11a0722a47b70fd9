package rescue

import (
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// Atlas is the static map that every agent knows, for clients of the full view.
// Each entry is a column with one value for each node, road, building, entrance,
// point of an outline, hydrant or agent.
func (r *rules) Atlas() map[string]any {
	c := r.City
	columns := map[string][]int64{}
	add := func(name string, values ...int64) { columns[name] = append(columns[name], values...) }
	for _, n := range c.Nodes {
		add("node_id", n.ID)
		add("node_x", int64(n.At.X))
		add("node_y", int64(n.At.Y))
	}
	for _, road := range c.Roads {
		add("road_id", road.ID)
		add("road_head", c.Nodes[road.Ends[city.Head]].ID)
		add("road_tail", c.Nodes[road.Ends[city.Tail]].ID)
		add("road_length", int64(road.Length))
		add("road_width", int64(road.Width))
		add("road_lanes_to_head", int64(road.Lanes[city.Head]))
		add("road_lanes_to_tail", int64(road.Lanes[city.Tail]))
	}
	for _, b := range c.Buildings {
		add("building_id", b.ID)
		add("building_x", int64(b.At.X))
		add("building_y", int64(b.At.Y))
		add("building_use", int64(b.Use))
		add("building_code", int64(b.Material))
		add("building_floors", int64(b.Floors))
		add("building_ground_area", int64(b.GroundArea))
		add("building_total_area", int64(b.TotalArea))
		for _, node := range b.Entrances {
			add("entrance_building", b.ID)
			add("entrance_node", c.Nodes[node].ID)
		}
		for _, p := range b.Outline {
			add("outline_building", b.ID)
			add("outline_x", int64(p.X))
			add("outline_y", int64(p.Y))
		}
	}
	columns["hydrant_node"] = []int64{}
	for _, node := range r.Hydrants {
		add("hydrant_node", c.Nodes[node].ID)
	}
	add("corner", int64(c.Corner.X), int64(c.Corner.Y))
	for role, name := range roleNames {
		columns[name+"_id"] = []int64{}
		for agent := r.first[role]; agent < r.first[role+1]; agent++ {
			add(name+"_id", r.ID(r.body(agent)))
		}
	}
	atlas := map[string]any{"sentences": radio.Meanings[:]}
	for name, column := range columns {
		atlas[name] = column
	}
	return atlas
}
