#include "ui/view/node_details.h"

#include "advice/wording.h"
#include "base/text.h"

static void add_free(struct sheet *sheet, const struct node_group *group)
{
	struct buf text = {0};

	if (!node_group_load_is_known(group)) {
		return;
	}
	buf_printf(&text, "%s of %s %s, %s of %s", format_count(group->cpus.free).text,
		   format_count(group->cpus.total).text, node_group_cpu_word(group),
		   format_bytes(group->mem_bytes.free).text,
		   format_bytes(group->mem_bytes.total).text);
	for (size_t i = 0; i < group->gpu_count; i++) {
		const struct gpu_availability *gpu = &group->gpus[i];

		buf_printf(&text, ", %s of %s %s", format_count(gpu->share.free).text,
			   format_count(gpu->share.total).text, text_or(gpu->type, "GPUs"));
	}
	sheet_add_field(sheet, "Free", buf_finish(&text, sheet->arena));
}

static void add_states(struct sheet *sheet, const struct node_group *group)
{
	struct buf text = {0};

	if (!node_group_load_is_known(group)) {
		buf_add(&text, format_count((int64_t)group->count).text);
	}
	for (enum node_state state = 0; node_group_load_is_known(group) && state < NODE_STATE_COUNT;
	     state++) {
		if (group->states[state]) {
			buf_separate(&text, ", ");
			buf_printf(&text, "%s %s", format_count(group->states[state]).text,
				   node_state_name(state));
		}
	}
	sheet_add_field(sheet, "Nodes", buf_finish(&text, sheet->arena));
}

static void add_features(struct sheet *sheet, const struct node_group *group)
{
	sheet_add_field(sheet, "Features",
			words_join(sheet->arena, node_group_features(group, sheet->arena), ", "));
}

static void add_time(struct sheet *sheet, const struct queue_row *row, const char *queue_word)
{
	struct limit mine = row->effective.max_wall_s, own = row->queue->max_wall_s,
		     usual = row->queue->default_wall_s;
	struct buf text = {0};

	if (mine.kind == LIMIT_SET) {
		buf_printf(&text, "up to %s", format_duration(mine.value).text);
	} else {
		buf_add(&text, mine.kind == LIMIT_NONE ? "no limit" : "your limit is unknown");
	}
	if (mine.kind == LIMIT_SET && mine.source &&
	    (own.kind != LIMIT_SET || own.value != mine.value)) {
		buf_printf(&text, " (%s)", mine.source);
	}
	if (own.kind == LIMIT_SET && (mine.kind != LIMIT_SET || own.value != mine.value)) {
		buf_printf(&text, "; the %s allows %s", queue_word,
			   format_duration(own.value).text);
	}
	if (usual.kind == LIMIT_SET) {
		buf_printf(&text, "; default %s", format_duration(usual.value).text);
	}
	sheet_add_field(sheet, "Time", buf_finish(&text, sheet->arena));
}

void details_add_queue(struct sheet *sheet, const struct queue_row *row,
		       const struct cluster *cluster)
{
	static const char *const access[] = {"unknown", "open to you", "closed to you"};
	static const enum tone access_tones[] = {TONE_WARNING, TONE_GOOD, TONE_BAD};
	static const char *const preemption[] = {"not preempted", "may be preempted, and killed",
						 "may be preempted, and requeued",
						 "may be preempted, and suspended"};
	const struct queue_access *effective = &row->effective;
	bool published = row->queue && !row->queue->native_state;

	if (row->queue) {
		if (row->queue->access) {
			sheet_add(sheet, "Access", TONE_WARNING, "%s", row->queue->access);
		} else if (!published) {
			sheet_add(sheet, "Access", access_tones[effective->access], "%s%s%s",
				  access[effective->access], effective->why ? ": " : "",
				  text_or(effective->why, ""));
		}
		add_time(sheet, row, cluster_queue_word(cluster));
	}
	details_add_outlook(sheet, row, cluster);
	if (row->queue) {
		sheet_add(sheet, "Jobs", TONE_PLAIN, "%s; %s",
			  effective->whole_nodes ? "get whole nodes" : "share nodes",
			  preemption[effective->preemption]);
		sheet_add_field(sheet, "About", row->queue->about);
		sheet_add(sheet, "Source", TONE_MUTED, "%s", text_or(row->queue->source, ""));
	}
	if (row->nodes_known) {
		add_free(sheet, &row->group);
		add_states(sheet, &row->group);
		add_features(sheet, &row->group);
	}
}

static const char *describe_shape(const struct node_group *group, struct arena *arena)
{
	const struct node_kind *kind = group->nodes[0]->kind;
	struct buf each = {0};

	if (known(kind->cores)) {
		buf_add(&each, format_counted(kind->cores, "core").text);
	}
	if (known(kind->cores) ? group->has_threads : known(kind->cpus)) {
		buf_printf(&each, each.length ? " (%s)" : "%s",
			   format_counted(kind->cpus, each.length ? "thread" : "CPU").text);
	}
	if (known(kind->sockets) && each.length) {
		buf_printf(&each, " in %s", format_counted(kind->sockets, "socket").text);
	}
	if (known(kind->mem_bytes)) {
		buf_add_item(&each, ", ", format_bytes(kind->mem_bytes).text);
	}
	for (size_t i = 0; i < kind->gpu_count; i++) {
		buf_separate(&each, ", ");
		buf_printf(&each, "%s x %s", format_count(kind->gpus[i].count).text,
			   text_or(kind->gpus[i].type, "GPU"));
	}
	return text_or(buf_finish(&each, arena), "not published");
}

void details_add_nodes(struct sheet *sheet, const struct node_group *group,
		       const struct cluster *cluster)
{
	const struct node *node = group->nodes[0];
	const struct node_kind *kind = node->kind;

	if (group->count > 1) {
		add_states(sheet, group);
	} else if (node->native_state) {
		sheet_add(sheet, "State", node_tone(node->state), "%s%s%s",
			  state_label(node_state_name(node->state), node->native_state).text,
			  node->reason ? ": " : "", text_or(node->reason, ""));
	}
	if (group->count == 1) {
		sheet_add(sheet, queues_title(cluster, sheet->arena), TONE_PLAIN, "%s",
			  words_join(sheet->arena, kind->queues, ", "));
	}
	sheet_add(sheet, group->count == 1 ? "Has" : "Each has", TONE_PLAIN, "%s",
		  describe_shape(group, sheet->arena));
	for (size_t i = 0; kind->gpu_specs && i < kind->gpu_count; i++) {
		const struct gpu_spec *gpu = &kind->gpu_specs[i];

		sheet_add(sheet, "GPU", TONE_PLAIN, "%s: capability %s, driver %s, %s",
			  text_or(gpu->model, "?"), text_or(gpu->capability, "?"),
			  text_or(gpu->driver, "?"), format_bytes(gpu->mem_bytes).text);
	}
	sheet_add_field(sheet, "Processor", kind->processor);
	sheet_add_field(sheet, "Disk",
			kind->disk_bytes > 0 ? format_bytes(kind->disk_bytes).text : "");
	add_free(sheet, group);
	add_features(sheet, group);
	sheet_add_field(sheet, "About", kind->about);
	sheet_add(sheet, "Source", TONE_MUTED, "%s", text_or(kind->source, ""));
	if (group->count > 1) {
		sheet_add_field(sheet, "Names", node_group_hosts(group, sheet->arena));
	}
}
