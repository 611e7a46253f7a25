"""The marts worked out again, row by row, from the published facts and the simulator's own catalogue and requests."""

from datetime import timedelta
from functools import cached_property

import numpy as np
import pandas as pd

DAY = ["metric_date", "surface"]
NONE = "(none)"


def gini(counts):
    """By its definition: half the mean absolute difference over all pairs, relative to the mean."""
    levels, sizes = np.unique(counts, return_counts=True)
    gaps = np.abs(np.subtract.outer(levels, levels)) * np.outer(sizes, sizes)
    return gaps.sum() / (2 * len(counts) ** 2 * np.mean(counts))


def divided(frame, **rates):
    for name, (above, below) in rates.items():
        frame[name] = frame[above] / frame[below].replace(0, np.nan)
    return frame


def service(searches, keys):
    s = searches
    sums = s[keys].assign(
        searches=1,
        sessions=s.is_session_start,
        clicked_sessions=s.is_session_clicked,
        abandoned_searches=s.is_abandoned,
        journeys=~s.is_refinement,
        clicked_journeys=s.is_journey_clicked,
        zero_hit_searches=s.is_zero_hit,
        known_hit_searches=s.is_zero_hit.notna(),
        hits=s.total_hits,
        hit_count_searches=s.total_hits.notna(),
        item_views=s.clicks,
        clicked_searches=s.clicks > 0,
        reformulated_searches=s.next_query.notna().astype(float).where(s.session_id.notna() & (s["query"] != "")),
        converted_searches=s.conversions > 0,
        search_latency_ms=s.latency_ms,
        timed_searches=s.latency_ms.notna(),
    )
    copied = "pagings impressions viewed_impressions clicked_impressions sat_clicks dsat_clicks dwell_clicks"
    copied += " dwell_seconds short_clicks actions conversions orders revenue"
    sums = sums.join(s[copied.split()]).set_index(keys).astype(float).groupby(keys).sum(min_count=1)
    serp = s["query"] + "/" + s.filters.fillna("")
    values = s[keys].assign(
        search_users=s.user_id,
        paging_users=s.user_id.where(s.pagings > 0),
        abandon_users=s.user_id.where(s.is_abandoned),
        unique_serps=serp,
        unique_serp_users=s.user_id + "/" + serp,
        item_view_users=s.acting_user_id.where(s.clicks > 0),
        sat_users=s.acting_user_id.where(s.sat_clicks > 0),
        dsat_users=s.acting_user_id.where(s.dsat_clicks > 0),
        action_users=s.acting_user_id.where(s.actions > 0),
        conversion_users=s.acting_user_id.where(s.conversions > 0),
    )
    rows = sums.join(values.groupby(keys).nunique())
    rows.loc[rows.dwell_clicks.isna(), ["sat_users", "dsat_users"]] = np.nan
    return divided(
        rows,
        abandon_rate=("abandoned_searches", "searches"),
        zero_hit_rate=("zero_hit_searches", "known_hit_searches"),
        mean_hits=("hits", "hit_count_searches"),
        ctr=("clicked_searches", "searches"),
        impression_ctr=("clicked_impressions", "impressions"),
        session_ctr=("clicked_sessions", "sessions"),
        journey_success_rate=("clicked_journeys", "journeys"),
        mean_dwell_seconds=("dwell_seconds", "dwell_clicks"),
        reformulation_rate=("reformulated_searches", "searches"),
        cvr=("converted_searches", "searches"),
        revenue_per_search=("revenue", "searches"),
        mean_latency_ms=("search_latency_ms", "timed_searches"),
    )


class Marts:
    """Each `mart_` method gives a frame that is indexed by the mart's key."""

    def __init__(self, shop):
        self.shop, self.zone = shop, shop.scenario.timezone
        self.merchandising = shop.workspace.settings.merchandising
        self.items = shop.simulation.frame("items").sort_values("updated_at")
        self.items["updated_at"] = self.items.updated_at.dt.as_unit("us")
        self.searches = self._fact("fct_search").fillna({"query": ""})
        self.serps = self._fact("fct_serp").fillna({"query": ""}).set_index("serp_id")
        self.days = sorted(set(self.searches.metric_date))
        self.all_shown = self._as_served(self._fact("fct_impression"))
        self.shown = self.all_shown[self.all_shown.is_counted]
        self.lines = self.shop.frame("select * from fct_conversion")
        events = pd.concat([self.shop.frame("select * from fct_interaction"), self.lines.assign(kind="conversion")])
        events = events[events.is_counted].drop(columns="first_serp_id").reset_index(drop=True)
        events["item_id"] = events.item_id.str.removesuffix("-m")  # the simulator's results show only parents
        self.events = self._as_served(events.astype({"serp_id": "int64"}))

    def _fact(self, name):
        return self.shop.frame(f"select *, search_date as metric_date from {name}")

    def _as_served(self, rows):
        rows = rows.join(self.serps[["searched_at", "query", "first_serp_id"]], on="serp_id")
        rows["searched_at"] = rows.searched_at.dt.tz_convert("UTC")
        rows = rows.sort_values("searched_at")
        return pd.merge_asof(rows, self.items, left_on="searched_at", right_on="updated_at", by="item_id")

    def _start(self, day):
        return pd.Timestamp(day, tz=self.zone)

    def _live(self, day):
        return self.items[self.items.updated_at < self._start(day + timedelta(1))].groupby("item_id").last()

    @cached_property
    def _refunded_lines(self):
        keys, lines = ["order_id", "item_id"], self.lines
        refunds = self.shop.frame("select * from fct_refund").groupby(keys).revenue.sum().rename("given_back")
        share = lines.join(refunds, on=keys).given_back.fillna(0) / lines.groupby(keys).revenue.transform("sum")
        return lines.assign(refunds=np.minimum(share, 1) * lines.revenue)[lines.is_counted]

    def mart_search_daily(self):
        rows = service(self.searches, DAY)
        rows["refunds"] = self._refunded_lines.groupby(DAY).refunds.sum().reindex(rows.index, fill_value=0)
        rows["net_revenue"] = rows.revenue - rows.refunds
        rows = rows.join(self.lines.groupby("metric_date").revenue.sum().rename("total_revenue"))
        return divided(rows, revenue_share=("revenue", "total_revenue"))

    def mart_search_period(self):
        daily, parts = self.mart_search_daily().reset_index(), {}
        starts = {"week": lambda day: day - timedelta(day.weekday()), "month": lambda day: day.replace(day=1)}
        for period, start in starts.items():
            searches, days, lines = (
                rows.assign(metric_date=rows.metric_date.map(start))
                for rows in (self.searches, daily, self.lines[self.lines.is_counted])
            )
            rows = service(searches, DAY).assign(days=days.groupby(DAY).size())
            rows["orders"] = lines.groupby(DAY).order_id.nunique().reindex(rows.index, fill_value=0)
            parts[period] = rows.join(days.groupby(DAY)[["refunds", "net_revenue", "total_revenue"]].sum())
        return divided(pd.concat(parts, names=["period"]), revenue_share=("revenue", "total_revenue"))

    def mart_action_daily(self):
        actions = self.events[self.events.kind == "action"].rename(columns={"type": "action_type"})
        rows = actions.groupby([*DAY, "action_type"]).agg(
            actions=("kind", "size"), action_users=("user_id", "nunique"), action_searches=("first_serp_id", "nunique")
        )
        rows = rows.join(self.searches.groupby(DAY).size().rename("searches"))
        return divided(rows, action_rate=("action_searches", "searches"))

    @cached_property
    def _bands(self):
        bands = {}
        for (day, surface), searches in self.searches.groupby(DAY):
            volumes = searches["query"][searches["query"] != ""].value_counts()
            bands[day, surface, ""] = NONE
            for query, volume in zip(volumes.index, volumes.to_numpy(), strict=True):
                third = 3 * volumes.to_numpy()[volumes.to_numpy() > volume].sum() // volumes.sum()
                bands[day, surface, query] = "tail" if volume == 1 else ("head", "torso", "tail")[third]
        return bands

    def mart_query_daily(self):
        keys = [*DAY, "query"]
        rows = service(self.searches, keys)
        rows["query_band"] = rows.index.map(self._bands)
        prices = self.shown.groupby(keys).price
        rows = rows.assign(priced_impressions=prices.count(), shown_price=prices.sum(), mean_price=prices.mean())
        counts = self.shown.groupby([*keys, "category"]).size().rename("n").reset_index("category")
        tops = counts.sort_values(["n", "category"], ascending=[False, True]).groupby(keys).first()
        return rows.assign(top_category=tops.category, top_category_impressions=tops.n)

    def mart_reformulation_daily(self):
        searches = self.searches.sort_values(["searched_at", "search_id"])
        following = searches.groupby(["session_id", "surface"])[["query", "clicks"]].shift(-1)
        pairs = searches.assign(next_query=following["query"], worked=following.clicks > 0)
        pairs = pairs[pairs.next_query != pairs["query"]]
        rows = pairs.groupby([*DAY, "query", "next_query"]).agg(
            reformulations=("worked", "size"),
            zero_hit_reformulations=("is_zero_hit", "sum"),
            successful_reformulations=("worked", "sum"),
        )
        return divided(rows, reformulation_success_rate=("successful_reformulations", "reformulations"))

    def mart_segment_daily(self):
        """Of the click ranking, only MRR and precision at 5."""
        s = self.searches.set_index("first_serp_id")
        clicks = self.events[(self.events.kind == "click") & (self.events.position <= 5)]
        clicks = clicks.sort_values(["occurred_at", "event_id"]).groupby("first_serp_id")
        s = s.assign(mrr_at_5=1 / clicks.position.first(), precision_at_5=clicks.item_id.nunique() / 5)
        scores = ["mrr_at_5", "precision_at_5"]
        s[scores] = s[scores].fillna(0)
        values = {
            name: s.segments.map(lambda found, name=name: found.get(name), "ignore") for name in ("device", "category")
        }
        values |= {"ranker": s.ranker, "sort": s["sort"]}
        values["query_band"] = pd.Series(
            [self._bands[key] for key in zip(s.metric_date, s.surface, s["query"], strict=True)], s.index
        )
        stacked = [s.assign(segment_name=name, segment_value=value.fillna(NONE)) for name, value in values.items()]
        stacked, keys = pd.concat(stacked, ignore_index=True), [*DAY, "segment_name", "segment_value"]
        return service(stacked, keys).join(stacked.groupby(keys)[scores].mean())

    def _outcomes(self, key, shown=None, events=None):
        shown, events = (self.shown, self.events) if shown is None else (shown, events)
        of_shown = shown.groupby([*DAY, key]).agg(
            impressions=("position", "size"),
            position_sum=("position", "sum"),
            clicked_impressions=("is_clicked", "sum"),
            viewed_impressions=("is_viewed", "sum"),
        )
        kinds = {f"{kind}s": events.kind == kind for kind in ("click", "action", "conversion")}
        of_events = events.assign(**kinds).groupby([*DAY, key])[[*kinds, "revenue"]].sum()
        rows = of_shown.join(of_events, how="outer").astype(float).fillna(0)
        is_logged = shown.groupby(DAY).is_viewed.count().reindex(rows.index.droplevel(key)) > 0
        rows["viewed_impressions"] = rows.viewed_impressions.where(is_logged.to_numpy())
        return divided(
            rows, impression_ctr=("clicked_impressions", "impressions"), mean_position=("position_sum", "impressions")
        )

    def mart_item_daily(self):
        return self._outcomes("item_id")

    def mart_position_daily(self):
        return self._outcomes("position")

    def mart_attribute_daily(self):
        parts = {}
        for name in self.merchandising.attributes:
            met = (rows.assign(value=rows[name].fillna(NONE)) for rows in (self.shown, self.events))
            live = {key: self._live(key[0])[name].value_counts() for key in self.searches.groupby(DAY).groups}
            live = pd.concat(live, names=[*DAY, "value"]).rename("live_items")
            rows = self._outcomes("value", *met).join(live, how="outer").fillna(0)
            shares = {
                "impressions": "impression",
                "clicks": "click",
                "conversions": "conversion",
                "live_items": "catalog",
            }
            for part, share in shares.items():
                rows[f"all_{part}"] = rows.groupby(DAY)[part].transform("sum")
                divided(rows, **{f"{share}_share": (part, f"all_{part}")})
            parts[name] = rows
        return pd.concat(parts, names=["attribute"])

    def mart_target_daily(self):
        parts = {}
        for name, target in self.merchandising.targets.items():
            hits = self.events[self.events.category.isin(target.categories) | self.events.item_id.isin(target.items)]
            parts[name] = pd.DataFrame(
                {
                    "searches": self.searches.groupby(DAY).size(),
                    "target_searches": hits.groupby(DAY).first_serp_id.nunique(),
                    "target_converted_searches": hits[hits.kind == "conversion"].groupby(DAY).first_serp_id.nunique(),
                }
            ).fillna(0)
        rates = {
            "target_rate": ("target_searches", "searches"),
            "target_cvr": ("target_converted_searches", "searches"),
        }
        return divided(pd.concat(parts, names=["target"]), **rates)

    @cached_property
    def _blocked(self):
        rows = self.all_shown.merge(self.shop.simulation.frame("blocklist"), on="item_id")
        return rows[rows.searched_at >= rows.blocked_from]

    def mart_blocked_item_daily(self):
        rows = self._blocked
        rows = rows.assign(search=rows.first_serp_id.astype("Int64").where(rows.is_counted), left_out=~rows.is_counted)
        return (
            rows.assign(clicked=rows.is_clicked & rows.is_counted)
            .groupby([*DAY, "item_id"])
            .agg(
                reason=("reason", "first"),
                first_shown_at=("searched_at", "min"),
                last_shown_at=("searched_at", "max"),
                first_query=("query", "first"),
                top_position=("position", "min"),
                ng_impressions=("is_counted", "sum"),
                ng_searches=("search", "nunique"),
                ng_clicks=("clicked", "sum"),
                uncounted_ng_impressions=("left_out", "sum"),
            )
        )

    def _exposures(self):
        """For each day and surface: its impressions, the day's clicks, and each live item's impressions and views."""
        clicks = self.events[self.events.kind == "click"]
        for (day, surface), shown in self.shown.groupby(DAY):
            of_day, live = clicks[clicks.metric_date == day], self._live(day).index
            counts = {"impression": shown.item_id, "view": of_day.item_id[of_day.surface == surface]}
            counts = {name: ids.value_counts().reindex(live, fill_value=0).to_numpy() for name, ids in counts.items()}
            yield (day, surface), shown, of_day, live, counts

    def mart_exposure_daily(self):
        rows = {}
        for key, shown, clicks, live, counts in self._exposures():
            blocked = self._blocked[self._blocked.is_counted & self._blocked.serp_id.isin(shown.serp_id)]
            known = live.union(self.shown.item_id[self.shown.metric_date == key[0]].unique())
            popularity = (clicks.item_id.value_counts().reindex(known, fill_value=0) + 1) / (len(clicks) + len(known))
            rows[key] = {
                "impressions": len(shown),
                "ng_impressions": len(blocked),
                "ng_searches": blocked.first_serp_id.nunique(),
                **{f"{name}_gini": gini(values) for name, values in counts.items()},
                "shown_items": shown.item_id.nunique(),
                "live_items": len(live),
                "shown_live_items": np.count_nonzero(counts["impression"]),
                "novelty_bits": -np.log2(shown.item_id.map(popularity)).sum(),
            }
        return divided(
            pd.DataFrame.from_dict(rows, "index").rename_axis(DAY),
            ng_rate=("ng_impressions", "impressions"),
            catalog_coverage=("shown_live_items", "live_items"),
            novelty=("novelty_bits", "impressions"),
        )

    def mart_lorenz_daily(self):
        curves = {}
        for key, _, _, live, counts in self._exposures():
            places = np.arange(101) * len(live) / 100
            curves[key] = pd.DataFrame(
                {
                    f"cumulative_{name}_share": np.interp(
                        places, range(len(live) + 1), np.cumsum([0, *np.sort(values)])
                    )
                    / values.sum()
                    for name, values in counts.items()
                }
            )
        return pd.concat(curves, names=[*DAY, "item_percent"])

    def mart_retention_daily(self):
        users = self.searches.dropna(subset="user_id").groupby(DAY).user_id.agg(set).to_dict()
        rows = {}
        for day, surface in users:
            for n in (1, 3, 7, 28):
                cohort, *since = (users.get((day - timedelta(back), surface)) for back in range(n, -1, -1))
                rows[day, surface, n] = {
                    "cohort_users": cohort and len(cohort),
                    "retained_users": cohort and len(cohort & since[-1]),
                    "continuing_users": len(set.intersection(*since)) if all(since) else None,
                }
        rows = pd.DataFrame.from_dict(rows, "index").rename_axis([*DAY, "n_days"]).astype(float)
        return divided(rows, retention_rate=("retained_users", "cohort_users"))

    @cached_property
    def _requests(self):
        rows = self.shop.simulation.frame("searches").sort_values("searched_at")
        rows = rows.fillna({"query": ""}).drop_duplicates(["search_id", "surface", "page", "query"])
        return rows.assign(
            metric_date=rows.searched_at.dt.tz_convert(self.zone).dt.date,
            hour_start=rows.searched_at.dt.floor("h"),
            second=rows.searched_at.dt.floor("s"),
        )

    def _load(self, keys, seconds):
        groups = self._requests.groupby(keys)
        rows = groups.agg(requests=("second", "size"), failed_requests=("is_failed", "sum"))
        rows = rows.assign(**{f"latency_p{p}_ms": groups.latency_ms.quantile(p / 100) for p in (50, 95, 99)})
        rows["peak_qps"] = self._requests.groupby([*keys, "second"]).size().groupby(keys).max()
        rows["period_seconds"] = seconds
        return divided(rows, error_rate=("failed_requests", "requests"), mean_qps=("requests", "period_seconds"))

    def mart_system_daily(self):
        seconds = {day: (self._start(day + timedelta(1)) - self._start(day)).total_seconds() for day in self.days}
        rows = self._load(["metric_date"], pd.Series(seconds))
        indexed, day = self.items.indexed_at, self.items.indexed_at.dt.tz_convert(self.zone).dt.date
        lags = (indexed - self.items.updated_at).dt.total_seconds().groupby(day)
        changed, waiting = pd.Series(0, rows.index), pd.Series(0, rows.index)
        for date in rows.index:
            start, end = self._start(date), self._start(date + timedelta(1))
            is_change = self.items.updated_at.between(start, end - timedelta(hours=1), inclusive="neither")
            latest = self.items[is_change].groupby("item_id").last()
            changed[date], waiting[date] = len(latest), (latest.indexed_at >= end).sum()
        return rows.assign(
            changed_items=changed,
            unindexed_items=waiting,
            unindexed_rate=waiting / changed,
            item_count=[len(self._live(day)) for day in rows.index],
            indexed_items=lags.size(),
            peak_index_rate=indexed.groupby([day, indexed.dt.floor("s")]).size().groupby(level=0).max(),
            **{f"index_lag_p{p}_seconds": lags.quantile(p / 100) for p in (50, 95)},
        )

    def mart_system_hourly(self):
        rows = self._load(["metric_date", "hour_start", "surface"], 3600)
        return rows.assign(hour=rows.index.get_level_values("hour_start").tz_convert(self.zone).hour)
