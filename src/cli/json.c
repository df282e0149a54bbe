#include "cli/json.h"

#include "base/text.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum { JSON_FORMAT = 1 };

/* The members so far, while the objects of several clusters are being made one. */
static json_t *gathered;
static const char *gathered_cluster;

/* ASCII alone, so that no control character of a job's name can reach a terminal. */
static void dump(json_t *value)
{
	SCOPED(buf_fini) struct buf out = {0};
	char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_PRESERVE_ORDER |
					       JSON_REAL_PRECISION(15));

	for (const char *at = text_or(text, "null"); *at; at++) {
		if (*at == '\x7f') {
			buf_add(&out, "\\u007f");
		} else {
			buf_add_char(&out, *at);
		}
	}
	fputs(buf_text(&out), stdout);
	free(text);
	json_decref(value);
}

static json_t *source_status_json(const void *items, size_t index)
{
	const struct source_status *status = (const struct source_status *)items + index;

	return object_of("name", text_json(status->name), "age_s", amount_json(status->age_s),
			 "stale", json_boolean(status->error && status->has_data), "error",
			 text_json(text_or(status->error, status->caveat)), "bad_records",
			 amount_json((int64_t)status->bad_records));
}

static void name_cluster(json_t *element)
{
	static const char *const id_keys[] = {"id", "array_id"};

	for (size_t i = 0; gathered_cluster && i < COUNT_OF(id_keys); i++) {
		const char *id = json_string_value(json_object_get(element, id_keys[i]));

		if (id) {
			json_object_set_new(element, id_keys[i],
					    json_sprintf("%s;%s", id, gathered_cluster));
		}
	}
	json_object_set_new(element, "cluster", text_json(gathered_cluster));
}

/* Lists are joined and counts added. Other figures, as SUs, do not add up across clusters. */
static void gather(json_t *into, const char *key, json_t *value, bool is_count)
{
	json_t *old = json_object_get(into, key), *each;
	const char *member;
	size_t index;

	json_array_foreach(value, index, each)
	{
		if (json_is_object(each)) {
			name_cluster(each);
		}
	}
	if (json_is_object(value)) {
		json_object_set_new(into, key, old ? json_incref(old) : json_object());
		json_object_foreach(value, member, each)
		{
			gather(json_object_get(into, key), member, each, text_equal(key, "counts"));
		}
	} else if (!old || json_is_true(value)) {
		json_object_set(into, key, value);
	} else if (json_is_array(old) && json_is_array(value)) {
		json_array_extend(old, value);
	} else if (is_count) {
		json_integer_set(old, json_integer_value(old) + json_integer_value(value));
	} else if (text_equal(key, "summary")) {
		json_object_set_new(
			into, key,
			json_sprintf("%s; %s", json_string_value(old), json_string_value(value)));
	} else if (json_is_number(old) || json_is_null(value)) {
		json_object_set_new(into, key, json_null());
	}
}

void json_out_gather(const char *cluster)
{
	if (!gathered) {
		gathered = json_object();
	}
	gathered_cluster = cluster;
}

/* Prints MEMBERS, which it takes, and closes the object. */
static void end_with(json_t *members)
{
	json_t *value;
	const char *key;

	json_object_foreach(members, key, value)
	{
		json_out_member(key, json_incref(value));
	}
	json_out_end();
	json_decref(members);
}

void json_out_gathered(void)
{
	json_t *members = gathered;

	gathered = NULL;
	if (json_object_size(members)) {
		printf("{\n  \"format\": %d", JSON_FORMAT);
		end_with(members);
	} else {
		json_decref(members);
	}
}

void json_print_object(struct invocation *call, json_t *members)
{
	json_out_begin(call);
	end_with(members);
}

void json_print_list(struct invocation *call, const char *key, bool is_known, size_t count,
		     json_maker *make, const void *items)
{
	json_out_begin(call);
	json_out_list(key, is_known, count, make, items);
	json_out_end();
}

void json_out_begin(struct invocation *call)
{
	size_t count;
	const struct source_status *statuses = fetched_statuses(call, &count);

	if (!gathered) {
		printf("{\n  \"format\": %d", JSON_FORMAT);
	}
	json_out_member("mode", text_json(cluster_mode_name(call->cluster)));
	json_out_list("sources", true, count, source_status_json, statuses);
}

void json_out_member(const char *key, json_t *value)
{
	if (gathered) {
		gather(gathered, key, value, false);
		json_decref(value);
		return;
	}
	printf(",\n  \"%s\": ", key);
	dump(value);
}

void json_out_list(const char *key, bool is_known, size_t count, json_maker *make,
		   const void *items)
{
	if (!is_known || !count || gathered) {
		json_t *list = is_known ? json_array() : json_null();

		for (size_t i = 0; is_known && i < count; i++) {
			json_array_append_new(list, make(items, i));
		}
		json_out_member(key, list);
		return;
	}
	printf(",\n  \"%s\": [", key);
	for (size_t i = 0; i < count; i++) {
		fputs(i ? ",\n    " : "\n    ", stdout);
		dump(make(items, i));
	}
	fputs("\n  ]", stdout);
}

void json_out_end(void)
{
	if (!gathered) {
		fputs("\n}\n", stdout);
	}
}

json_t *json_add_members(json_t *object, const char *key, ...)
{
	va_list args;

	va_start(args, key);
	for (; key; key = va_arg(args, const char *)) {
		json_object_set_new_nocheck(object, key, va_arg(args, json_t *));
	}
	va_end(args);
	return object;
}

json_t *text_json(const char *text)
{
	json_t *string = text ? json_string(text) : json_null();
	SCOPED(buf_fini) struct buf valid = {0};

	if (!string) {
		text_make_valid(&valid, text);
		string = json_string(buf_text(&valid));
	}
	return string;
}

json_t *words_json(struct words words)
{
	json_t *list = json_array();

	for (size_t i = 0; i < words.count; i++) {
		json_array_append_new(list, text_json(words.items[i]));
	}
	return list;
}

json_t *amount_json(int64_t amount)
{
	return known(amount) ? json_integer(amount) : json_null();
}

json_t *su_json(int64_t msu)
{
	if (!known(msu)) {
		return json_null();
	}
	return msu % 1000 ? json_real((double)msu / 1000) : json_integer(msu / 1000);
}

json_t *unit_json(struct currency currency)
{
	return currency.resource ? text_json(currency_unit(currency).text) : json_null();
}

json_t *with_cost(json_t *object, const struct cost *cost)
{
	struct prices prices = cost_prices(cost);
	const struct price *first = prices.items;

	if (!cost->known) {
		return object_with(object, "cost_su", json_null(), "cost_unit", json_null(),
				   "costs", json_null());
	}
	json_t *costs = json_array();

	for (const struct price *price = first; price < first + prices.count; price++) {
		json_array_append_new(
			costs, object_of("unit", unit_json(price->currency), "resource",
					 text_json(price->currency.resource), "min",
					 su_json(price->min_msu), "max", su_json(price->max_msu),
					 "left", su_json(price->left_msu)));
	}
	return object_with(
		object, "cost_su",
		object_of("min", su_json(first->min_msu), "max", su_json(first->max_msu)),
		"cost_unit", unit_json(first->currency), "costs", costs);
}

json_t *limit_json(struct limit limit, json_t *(*convert)(int64_t))
{
	if (limit.kind == LIMIT_NONE) {
		return json_string("unlimited");
	}
	return convert(limit_or(limit, UNKNOWN));
}

json_t *gpus_json(const struct node_group *pool)
{
	json_t *list = json_array();

	for (size_t i = 0; i < pool->gpu_count; i++) {
		const struct gpu_availability *gpu = &pool->gpus[i];

		json_array_append_new(list, object_of("type", text_json(gpu->type), "total",
						      amount_json(gpu->share.total), "free",
						      amount_json(gpu->share.free)));
	}
	return list;
}

json_t *start_json(struct start_forecast start)
{
	if (!start.known) {
		return json_null();
	}
	return object_of("likely_s", amount_json(start.likely_s), "low_s", amount_json(start.low_s),
			 "high_s", amount_json(start.high_s), "basis", text_json(start.basis));
}

json_t *runs_out_json(int64_t time_s)
{
	return time_s == INT64_MAX ? json_string("unlimited") : amount_json(time_s);
}

json_t *job_members_json(const struct job *job, unsigned list)
{
	json_t *object = json_object();

	for (const struct job_member *member = job_members; member < job_members + job_member_count;
	     member++) {
		const void *value = job_member_of(job, member);
		json_t *json;

		if (!(member->json_lists & list)) {
			continue;
		}
		if (value == &job->state) {
			json = text_json(job_state_name(job->state));
		} else if (member->type == MEMBER_TEXT) {
			json = text_json(*(const char *const *)value);
		} else if (member->type == MEMBER_FLAG) {
			json = json_boolean(*(const bool *)value);
		} else if (member->type == MEMBER_LIMIT) {
			json = limit_json(*(const struct limit *)value, amount_json);
		} else {
			assert(member->type == MEMBER_AMOUNT); /* an enum needs its names */
			json = amount_json(*(const int64_t *)value);
		}
		json_object_set_new_nocheck(object, member->json_name, json);
	}
	return object;
}

json_t *findings_json(const struct finding *findings, size_t count)
{
	json_t *list = json_array();

	for (const struct finding *finding = findings; count--; finding++) {
		json_array_append_new(
			list,
			object_of("severity", text_json(severity_name(finding->severity)), "rule",
				  text_json(finding->rule), "line",
				  amount_json(finding->line ? (int64_t)finding->line : UNKNOWN),
				  "message", text_json(finding->message), "fix",
				  text_json(finding->fix)));
	}
	return list;
}
