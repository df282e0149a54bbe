/* What each box can be on this cluster. */
#include "base/file.h"
#include "base/text.h"
#include "cluster/advice/matches.h"
#include "cluster/capacity.h"
#include "cluster/compose/compose.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static const char *gpus_free_hint(const struct advisor *advisor,
				  const struct composition *composition)
{
	const char *type = composition->request.gpus.type;
	struct node_choice choice = {.queue = composition->review.judgement.queue,
				     .gpu = text_or(type, "any")};
	int64_t count = 0;

	if (!advisor->facts.inventory || !composition->request.gpus.count) {
		return "";
	}
	struct pool pool = pool_choose(advisor->facts.inventory, &choice, advisor->arena);

	for (size_t i = 0; i < pool.gpu_count; i++) {
		if (!type || text_equal(pool.gpus[i].type, type)) {
			count = amount_add(count, pool.gpus[i].share.free);
		}
	}
	return pool.count && known(count)
		       ? arena_printf(advisor->arena, "%s free now", format_count(count).text)
		       : "";
}

const char *box_hint(const struct advisor *advisor, const struct composition *composition,
		     enum box box)
{
	const struct box_spec *spec = &box_specs[box];
	int64_t left_msu = composition->review.judgement.budget_left_msu;
	int64_t lost = matches_cost(&composition->review.judgement,
				    box == BOX_CONTAINER ? FIELD_CONTAINER : spec->field);

	if (box == BOX_GPU_TYPE) {
		return gpus_free_hint(advisor, composition);
	}
	if (lost && box != BOX_GPUS) {
		return arena_printf(advisor->arena, "costs %s",
				    format_counted(lost, "machine").text);
	}
	if (box == BOX_ACCOUNT && known(left_msu)) {
		return arena_printf(advisor->arena, "%s SU left", format_su(left_msu).text);
	}
	if (spec->kind != BOX_IS_COUNT && box != BOX_MEMORY && box != BOX_TIME) {
		return "";
	}
	struct limit most = advice_most(advisor, &composition->request, spec->field);

	if (most.kind != LIMIT_SET || most.value <= 0) {
		return most.kind == LIMIT_NONE ? "no limit" : "";
	}
	if (box == BOX_GPUS) {
		most.value = amount_multiply(most.value, composition->gpu_nodes);
	}
	if (box == BOX_MEMORY) { /* rounded down, so that typing it in is safe */
		most.value -= most.value % (most.value >= TIB	? TIB / 2
					    : most.value >= GIB ? GIB
								: MIB);
	}
	return arena_printf(advisor->arena, "up to %s",
			    limit_format(most, box == BOX_MEMORY ? format_bytes
					       : box == BOX_TIME ? format_duration
								 : format_count)
				    .text);
}

/* A module is a file, NAME or NAME/VERSION, under a directory of MODULEPATH. */
static struct words find_modules(struct arena *arena)
{
	struct words directories = words_split(arena, getenv("MODULEPATH"), ":"), modules = {0};

	for (size_t i = 0; i < directories.count * 2; i++) {
		const char *directory = directories.items[i / 2];
		glob_t found;

		if (glob(arena_printf(arena, i % 2 ? "%s/*/*" : "%s/*", directory), 0, NULL,
			 &found) != 0) {
			continue;
		}
		for (size_t j = 0; j < found.gl_pathc; j++) {
			const char *name = found.gl_pathv[j] + strlen(directory),
				   *lua = strstr(name, ".lua");

			name += strspn(name, "/");
			words_add(&modules, arena,
				  arena_strndup(arena, name,
						lua ? (size_t)(lua - name) : strlen(name)));
		}
		globfree(&found);
	}
	words_sort(modules);
	return modules;
}

static struct words find_conda_environments(struct arena *arena)
{
	const char *path =
		arena_printf(arena, "%s/.conda/environments.txt", text_or(getenv("HOME"), ""));
	struct buf text = {0};
	struct error ignored;

	file_read(path, 1 << 20, &text, &ignored);
	struct words names = words_split(arena, buf_finish(&text, arena), "\r\n");

	for (size_t i = 0; i < names.count; i++) {
		const char *named = strstr(names.items[i], "/envs/");

		names.items[i] = named ? named + strlen("/envs/") : names.items[i];
	}
	return names;
}

struct words box_software(enum box box, struct arena *arena)
{
	return box == BOX_MODULES ? find_modules(arena) : find_conda_environments(arena);
}

struct words box_choices(const struct advisor *advisor, const struct composition *composition,
			 enum box box)
{
	if (box_specs[box].kind == BOX_IS_YES_NO) {
		return words_split(advisor->arena, "yes", " ");
	}
	if (draft_box(&(struct draft){.rules = advisor->adapter->rules}, box).kind != BOX_IS_NAME) {
		return (struct words){0};
	}
	return advice_choices(advisor, &composition->asked, box_specs[box].field);
}

bool draft_is_possible(const struct advisor *advisor, const struct draft *draft)
{
	const struct facts *facts = &advisor->facts;

	if (draft->parallel &&
	    !draft_has_box(&(struct draft){.rules = advisor->adapter->rules}, BOX_TASKS)) {
		return false;
	}
	const char *gpus = draft_get(draft, BOX_GPUS);

	if (!facts->inventory || amount_scan(&gpus) < 1) {
		return true;
	}
	for (size_t i = 0; i < facts->inventory->kind_count; i++) {
		if (facts->inventory->kinds[i]->gpu_count) {
			return true;
		}
	}
	return false;
}
