"""Simulates rows.csv, and stores what statsmodels and DoubleML make of it in answers.json."""

import json
from pathlib import Path

import doubleml
import numpy as np
import pandas as pd
import statsmodels
import statsmodels.formula.api as smf
from scipy.special import expit, ndtr
from sklearn.linear_model import LinearRegression, LogisticRegression

HERE, N = Path(__file__).parent, 400
random = np.random.default_rng(14)
z, a, b = random.normal(size=N), random.integers(2, size=N), random.integers(2, size=N)
treated = (random.random(N) < expit(a - b - 0.3)).astype(int)
dose = z**2 + random.normal(size=N)
rows = pd.DataFrame({"z": z, "a": a, "b": b, "treated": treated, "dose": dose})
rows["curved"] = 0.5 * dose + 2 * np.abs(z) + (1 + a) * random.normal(size=N)
rows["gain"] = (1 + 2 * a) * treated + a + b + random.normal(size=N)
rows["event"] = (random.random(N) < expit(treated + a - b - 1.5)).astype(int)
rows["arm"] = np.array(["low", "none", "high"])[(treated + a + random.integers(2, size=N)) % 3]
rows = rows.round(4)
rows.to_csv(HERE / "rows.csv", index=False)

knots = np.quantile(rows.z, ndtr(np.linspace(-1.5, 1.5, 4)))
formulas = {
    "linear": ("curved ~ dose + z", "dose"),
    "additive": ("curved ~ dose + bs(z, knots=knots)", "dose"),
    "levels": ("gain ~ a + C(arm, Treatment('none'))", "C(arm, Treatment('none'))[T.high]"),
}
answers = {"versions": {"statsmodels": statsmodels.__version__, "DoubleML": doubleml.__version__}}
for name, (formula, term) in formulas.items():
    fit = smf.ols(formula, rows).fit(cov_type="HC3")
    answers[name] = [fit.params[term], fit.bse[term]]
fit = smf.poisson("event ~ treated + a + b", rows).fit(cov_type="HC0", disp=0)
answers["risk_ratio"] = np.exp([fit.params["treated"], *fit.conf_int().loc["treated"]]).tolist()
data = doubleml.DoubleMLData(rows, "gain", "treated", ["a", "b"])
for estimand, score in (("ate", "ATE"), ("att", "ATTE")):
    learners = LinearRegression(), LogisticRegression(C=1e6)
    model = doubleml.DoubleMLIRM(
        data, *learners, n_folds=100, score=score, normalize_ipw=True
    ).fit()
    answers[estimand] = [model.coef[0], model.se[0]]
(HERE / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")
