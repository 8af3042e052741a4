// SPDX-License-Identifier: MIT
#include <math.h>

#include "chart.h"

/* The roofline's plot, within its picture. */
#define LEFT 90.0
#define TOP 14.0
#define WIDTH 650.0
#define HEIGHT 260.0

#define PANEL_WIDTH (SM_COLUMNS * SM_SIZE)
#define SM_COLUMNS 22
#define SM_SIZE 24
#define BARS 5
#define BAR_LEFT 270.0
#define BAR_WIDTH 190.0
#define BAR_HEIGHT 18.0

/* Both axes are logarithmic, and end at powers of ten. */
struct axis {
	int low, high;
};

static void widen(struct axis *axis, double value)
{
	axis->low = min(axis->low, (int)floor(log10(value) - 0.1));
	axis->high = max(axis->high, (int)ceil(log10(value) + 0.1));
}

static double along(const struct axis *axis, double value)
{
	return (log10(value) - axis->low) / (axis->high - axis->low);
}

static double x_of(const struct axis *axis, double intensity)
{
	return LEFT + WIDTH * along(axis, intensity);
}

static double y_of(const struct axis *axis, double rate)
{
	return TOP + HEIGHT * (1 - along(axis, rate));
}

static void start_picture(const char *class, double width, double height)
{
	start_classed("svg", class);
	attribute("viewBox", "0 0 %.0f %.0f", width, height);
}

static void start_label(double x, double y, const char *anchor)
{
	start("text");
	attribute("x", "%.1f", x);
	attribute("y", "%.1f", y);
	attribute("text-anchor", "%s", anchor);
}

#define LABEL(x, y, anchor, ...) (start_label(x, y, anchor), text(__VA_ARGS__), end())
#define PATH(class, ...) (start_classed("path", class), attribute("d", __VA_ARGS__), end())

static void draw_grid(const struct axis *x, const struct axis *y)
{
	for (int power = x->low; power <= x->high; power++) {
		double at = x_of(x, exp10(power));

		PATH("grid", "M%.1f %.0fv%.0f", at, TOP, HEIGHT);
		LABEL(at, TOP + HEIGHT + 16, "middle", "%g", exp10(power));
	}
	for (int power = y->low; power <= y->high; power++) {
		double at = y_of(y, exp10(power));

		PATH("grid", "M%.0f %.1fh%.0f", LEFT, at, WIDTH);
		LABEL(LEFT - 6, at + 4, "end", "%s", SCALED(exp10(power), "FLOP/s"));
	}
	LABEL(LEFT + WIDTH / 2, TOP + HEIGHT + 34, "middle",
	      "FLOPs for each byte that must be touched (counted); the rate is estimated");
}

static double intensity_of(const struct launch *launch)
{
	return ratio(launch->flops, launch->unique_bytes);
}

static double rate_of(const struct launch *launch)
{
	return 1e9 * ratio(launch->flops, launch->time_ns);
}

static bool is_under_roof_of(const struct launch *launch, const struct launch *first)
{
	return intensity_of(launch) && launch->model == first->model &&
	       launch->precision == first->precision;
}

static void draw_point(const struct launch *launch, size_t index, double x, double y)
{
	char *name = short_name(launch);

	start("a");
	attribute("href", "#kernel-%zu", index + 1);
	element("title", "%s: %.3g FLOPs a byte, ~%s", name, intensity_of(launch),
		SCALED(rate_of(launch), "FLOP/s"));
	start_classed("circle", "mark");
	attribute("cx", "%.1f", x);
	attribute("cy", "%.1f", y);
	attribute("r", "9");
	end();
	start_label(x, y + 4, "middle");
	attribute("class", "number");
	text("%zu", index + 1);
	end();
	end();
	free(name);
}

static void draw_roofline(struct kernel *const *kernels, size_t count, const struct launch *first)
{
	double peak = peak_flops(first->model, first->precision);
	double bandwidth = peak_bandwidth(first->model), knee = peak / bandwidth;
	struct axis x = { -1, 3 }, y = { INT_MAX, INT_MIN };

	widen(&x, knee);
	widen(&y, peak);
	for (size_t i = 0; i < count; i++) {
		if (is_under_roof_of(&kernels[i]->slowest, first)) {
			widen(&x, intensity_of(&kernels[i]->slowest));
			widen(&y, rate_of(&kernels[i]->slowest));
		}
	}
	widen(&y, bandwidth * exp10(x.low));
	element("h2", "Roofline of %s, %s", first->model->id, precision_names[first->precision]);
	start_classed("p", "dim");
	text("Memory feeds %s up to the ridge at %.3g FLOPs a byte, where the peak of %s takes over.",
	     SCALED(bandwidth, "B/s"), knee, SCALED(peak, "FLOP/s"));
	end();
	start_picture("roofline", LEFT + WIDTH + 24, TOP + HEIGHT + 46);
	draw_grid(&x, &y);
	PATH("roof", "M%.0f %.1fL%.1f %.1fH%.0f", LEFT, y_of(&y, bandwidth * exp10(x.low)),
	     x_of(&x, knee), y_of(&y, peak), LEFT + WIDTH);
	for (size_t i = count; i--;) {
		const struct launch *launch = &kernels[i]->slowest;

		if (is_under_roof_of(launch, first))
			draw_point(launch, i, x_of(&x, intensity_of(launch)),
				   y_of(&y, rate_of(launch)));
	}
	end();
}

void draw_rooflines(struct kernel *const *kernels, size_t count)
{
	bool any_left_out = false;

	for (size_t i = 0; i < count; i++) {
		const struct launch *launch = &kernels[i]->slowest;
		size_t first = 0;

		while (first < count && !is_under_roof_of(&kernels[first]->slowest, launch))
			first++;
		if (first == i)
			draw_roofline(kernels, count, launch);
		any_left_out |= !intensity_of(launch);
	}
	if (any_left_out)
		element("p",
			"A kernel with no FLOPs or no global bytes has no place on a roofline.");
}

static void start_box(const char *class, double x, double y, double width, double height)
{
	start_classed("rect", class);
	attribute("x", "%.1f", x);
	attribute("y", "%.1f", y);
	attribute("width", "%.1f", width);
	attribute("height", "%.1f", height);
}

void draw_sms(const struct launch *launch)
{
	const struct mg_profile_sm *sms = mg_profile_sms(launch->raw);
	uint32_t rows = DIV_ROUND_UP(launch->model->sms, SM_COLUMNS);
	double most = 0;

	for (uint32_t i = 0; i < launch->raw->nr_sms; i++)
		most = fmax(most, sms[i].issue_slots);
	start_picture("sms", PANEL_WIDTH, rows * SM_SIZE);
	for (uint32_t i = 0; i < launch->model->sms; i++) {
		struct mg_profile_sm sm =
			i < launch->raw->nr_sms ? sms[i] : (struct mg_profile_sm){ 0 };
		uint32_t x = i % SM_COLUMNS * SM_SIZE, y = i / SM_COLUMNS * SM_SIZE;

		start("g");
		element("title", "SM %u: ~%llu blocks, ~%llu issue slots", i, sm.blocks,
			sm.issue_slots);
		start_box("sm", x + 1, y + 1, SM_SIZE - 2, SM_SIZE - 2);
		attribute("fill-opacity", "%.2f", 0.6 * ratio(sm.issue_slots, most));
		end();
		if (sm.blocks && sm.blocks < 1000)
			LABEL(x + SM_SIZE * 0.5, y + 16, "middle", "%llu", sm.blocks);
		end();
	}
	end();
}

/* The largest few, in order. */
void draw_limits(const struct launch *launch)
{
	const double *ns = launch->limits_ns;

	start_picture("limits", PANEL_WIDTH, BARS * BAR_HEIGHT);
	for (int i = 0; i < NR_LIMITS; i++) {
		double width = BAR_WIDTH * ratio(ns[i], ns[launch->bottleneck]), y;
		int rank = 0;

		for (int other = 0; other < NR_LIMITS; other++)
			rank += ns[other] > ns[i] || (ns[other] == ns[i] && other < i);
		if (rank >= BARS)
			continue;
		y = rank * BAR_HEIGHT;
		LABEL(BAR_LEFT - 6, y + 13, "end", "%s", limit_words[i]);
		start_box("mark", BAR_LEFT, y + 3, width, BAR_HEIGHT - 6);
		end();
		LABEL(BAR_LEFT + width + 6, y + 13, "start", "~%s", DURATION(ns[i]));
	}
	end();
}
