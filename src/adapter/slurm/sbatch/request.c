#include "adapter/slurm/sbatch/request.h"

#include "adapter/slurm/common/values.h"
#include "base/text.h"

const char *part_text(const struct part *part, enum option_id id)
{
	return part->given[id] ? text_or(part->given[id]->value, NULL) : NULL;
}

int64_t part_count(const struct part *part, enum option_id id)
{
	return part_text(part, id) ? sbatch_count(part_text(part, id)) : 0;
}

static void hold(struct part *part, const struct directive *directive)
{
	part->holds[directive->option->field] = directive;
	part->request.lines[directive->option->field] = directive->line.number;
}

/* A memory option in the script overrides a different memory option in the environment. */
static void take_memory(struct part *part)
{
	static const enum memory_per counted[] = {MEMORY_PER_NODE, MEMORY_PER_CPU, MEMORY_PER_GPU};
	const struct directive *best = NULL;

	for (enum option_id id = OPT_MEM; id <= OPT_MEM_PER_GPU; id++) {
		const struct directive *given = part->given[id];
		bool own = given && given->origin != FROM_VARIABLE;

		if (given && (!best || (own && (best->origin == FROM_VARIABLE || given > best)))) {
			best = given;
			hold(part, given);
			part->request.memory =
				(struct memory){counted[id - OPT_MEM], sbatch_bytes(given->value)};
		}
	}
}

static void take_gpus(struct part *part, struct arena *arena)
{
	static const struct {
		enum option_id id;
		enum gpus_per per;
	} sources[] = {
		{OPT_GRES, GPUS_PER_NODE},
		{OPT_GPUS_PER_NODE, GPUS_PER_NODE},
		{OPT_GPUS, GPUS_PER_JOB},
		{OPT_GPUS_PER_TASK, GPUS_PER_TASK},
		{OPT_GPUS_PER_SOCKET, GPUS_PER_SOCKET},
	};

	for (size_t i = 0; i < COUNT_OF(sources); i++) {
		struct words items = words_split(arena, part_text(part, sources[i].id), ",");
		struct sbatch_gres gres;

		for (size_t k = 0; k < items.count; k++) {
			sbatch_gres(items.items[k], sources[i].id == OPT_GRES ? NULL : RESOURCE_GPU,
				    &gres, arena);
			if (text_equal(gres.name, RESOURCE_GPU) && gres.count) {
				part->request.gpus =
					(struct gpu_request){gres.count, gres.type, sources[i].per};
				hold(part, part->given[sources[i].id]);
				return;
			}
		}
	}
}

/* Its CPUs and GPUs count as the options that sbatch makes of them (_validate_tres_per_task). */
static void take_tres_per_task(struct part *part, struct arena *arena)
{
	const struct directive *list = part->given[OPT_TRES_PER_TASK];
	struct tres_per_task tres = tres_per_task_read(part_text(part, OPT_TRES_PER_TASK), arena);
	const struct {
		enum option_id id;
		const char *value;
	} siblings[] = {{OPT_CPUS_PER_TASK, tres.cpus}, {OPT_GPUS_PER_TASK, tres.gpus}};

	for (size_t i = 0; list && i < COUNT_OF(siblings); i++) {
		const struct directive **given = &part->given[siblings[i].id];

		if (siblings[i].value && (!*given || (*given)->origin == FROM_VARIABLE)) {
			struct directive *item = arena_copy(arena, list, sizeof *list);

			item->option = OPTION(siblings[i].id);
			item->value = siblings[i].value;
			item->within = list;
			*given = item;
		}
	}
	part->gres_per_task = tres.other_gres;
	part->licenses_per_task = tres.licenses;
}

/* The items of LIST for which no member of the request stands; NULL if there are none. */
static const char *items_without_field(const struct part *part, const struct directive *list,
				       struct arena *arena)
{
	const char *items = list->value;

	for (enum field field = 0; field < FIELD_COUNT; field++) {
		if (part->holds[field] && part->holds[field]->within == list) {
			items = tres_per_task_with(items, part->holds[field]->option, NULL, arena);
		}
	}
	return items;
}

static void take_nodes(struct part *part)
{
	struct request *request = &part->request;

	if (!part->given[OPT_NODES]) {
		return;
	}
	hold(part, part->given[OPT_NODES]);
	sbatch_nodes(part->given[OPT_NODES]->value, &request->nodes, &request->max_nodes);
	if (request->max_nodes == request->nodes) {
		request->max_nodes = 0;
	} else if (!request->nodes) {
		request->nodes = 1; /* as in 0-4 */
	}
}

static int64_t amount_of(const struct directive *directive)
{
	switch (directive->option->type) {
	case VALUE_COUNT:
	case VALUE_NUMBER:
		return sbatch_count(directive->value);
	case VALUE_TIME:
		return sbatch_time_s(directive->value);
	case VALUE_MEMORY:
		return sbatch_bytes(directive->value);
	default:
		return 1; /* a flag */
	}
}

/* Whether a later option, or the value of --exclusive, undoes DIRECTIVE. */
static bool is_cancelled(const struct part *part, const struct directive *directive)
{
	const struct directive *opposite = NULL;

	if (directive->option == OPTION(OPT_REQUEUE)) {
		opposite = part->given[OPT_NO_REQUEUE];
	} else if (directive->option == OPTION(OPT_EXCLUSIVE)) {
		opposite = part->given[OPT_OVERSUBSCRIBE];
		if (!slurm_list_has("exclusive,allocation",
				    text_or(directive->value, "exclusive"))) {
			return true;
		}
	}
	return opposite && opposite > directive;
}

/* A field that one option sets, in a way that the option's type tells. */
static void take_plain(struct part *part, const struct script *script, enum field field)
{
	const struct sbatch_option *option = sbatch_option_by_field(field);

	if (!option || field == FIELD_NODES || field == FIELD_MEMORY || field == FIELD_GPUS) {
		return;
	}
	const struct directive *directive = OPTION_ID(option) < OPT_NAMED_COUNT
						    ? part->given[OPTION_ID(option)]
						    : script_find(script, part->index, option);

	if (!directive || directive->refused || is_cancelled(part, directive)) {
		return;
	}
	hold(part, directive);
	if (!request_set_text(&part->request, field, text_or(directive->value, NULL))) {
		request_set_amount(&part->request, field, amount_of(directive), script->arena);
	}
}

static void take_others(struct part *part, const struct script *script)
{
	struct request *request = &part->request;

	for (size_t i = 0; i < script->count; i++) {
		const struct directive *directive = &script->directives[i];
		const struct sbatch_option *option = directive->option;

		if (directive->refused || directive == part->holds[option->field] ||
		    directive != script_find(script, part->index, option)) {
			continue;
		}
		const char *key = arena_printf(script->arena, "--%s", option->name);
		bool lists_tres = option == OPTION(OPT_TRES_PER_TASK);
		const char *value = lists_tres ? items_without_field(part, directive, script->arena)
					       : directive->value;

		if (lists_tres && !value) {
			continue;
		}
		native_add(&request->native, script->arena, key, value);
		if (option->flags & OPTION_NARROWS) {
			words_add(&request->narrowing, script->arena, key);
		}
	}
}

struct part *script_parts(const struct script *script)
{
	struct part *parts = arena_alloc(script->arena, script->part_count * sizeof *parts);

	for (size_t index = 0; index < script->part_count; index++) {
		struct part *part = &parts[index];

		part->index = index;
		for (size_t i = 0; i < script->count; i++) {
			const struct directive *directive = &script->directives[i];
			enum option_id id = OPTION_ID(directive->option);

			if (id < OPT_NAMED_COUNT && directive_reaches(directive, index)) {
				part->given[id] = directive->refused ? NULL : directive;
			}
		}
		take_tres_per_task(part, script->arena);
		take_nodes(part);
		take_memory(part);
		take_gpus(part, script->arena);
		for (enum field field = 0; field < FIELD_COUNT; field++) {
			take_plain(part, script, field);
		}
		take_others(part, script);
		part->request.next = index + 1 < script->part_count ? &part[1].request : NULL;
	}
	parts->request.body = commands_trimmed(script->text + script->body_start, script->arena);
	return parts;
}

struct request slurm_read(const struct check_input *input, struct arena *arena)
{
	struct script script = script_read(input, report_scratch(arena));

	return script_parts(&script)->request;
}

bool slurm_has_field(enum field field)
{
	return sbatch_option_by_field(field) != NULL;
}
