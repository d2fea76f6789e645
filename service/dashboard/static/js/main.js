/** Starts each part of the page. They meet only in state.js. */

import * as api from "./api.js";
import { startHistory } from "./history.js";
import { startJobs } from "./jobs.js";
import { startOpening } from "./opening.js";
import { reporting } from "./problems.js";
import { startColumns } from "./setup/columns.js";
import { startDesign } from "./setup/design.js";
import { startFields } from "./setup/fields.js";
import { startKnowledge } from "./setup/knowledge.js";
import { startMethod } from "./setup/method.js";
import { startSource } from "./setup/source.js";
import { startTiers } from "./setup/tiers.js";
import { startAnnouncements } from "./shell/announcements.js";
import { startDialogs } from "./shell/dialogs.js";
import { startKey } from "./shell/key.js";
import { startProgress } from "./shell/progress.js";
import { startRecentJobs } from "./shell/recent.js";
import { startTabs } from "./shell/tabs.js";
import { startTheme } from "./shell/theme.js";
import { startCompare } from "./views/compare.js";
import { startCorrelations } from "./views/correlations.js";
import { startData } from "./views/data.js";
import { startDiscovery } from "./views/discovery.js";
import { startStability } from "./views/stability.js";
import { startStudy } from "./views/study.js";

startTheme();
startDialogs();
startKey();
startTabs();
startAnnouncements();
startProgress();
startRecentJobs();

startSource();
startColumns();
startDesign();
startMethod();
startKnowledge();
startTiers();

startData();
startDiscovery();
startCompare();
startStability();
startCorrelations();
startStudy();

startFields();
startJobs();
startHistory();
startOpening();
// A service that needs a key says so now, and not halfway through an upload.
reporting(() => api.get("v1/jobs?limit=1"));
