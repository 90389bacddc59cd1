# %% [markdown]
# # Oscillators, epidemics and averages

# %%
import matplotlib.pyplot as plt
import numpy as np
from ipywidgets import interact
from scipy.integrate import solve_ivp

t = np.linspace(0, 20, 500)
plt.plot(t, np.exp(-t / 5))
plt.title("An envelope")


# %%
def oscillator(frequency=2.0, damping=0.2):
    envelope = np.exp(-damping * t)
    plt.plot(t, envelope * np.cos(frequency * t), label="position")
    plt.fill_between(t, -envelope, envelope, alpha=0.2, label="envelope")
    plt.axhline(0, color="k", lw=0.5)
    plt.ylim(-1, 1)
    plt.title(rf"$\omega = {frequency:.2f}$")
    plt.legend(loc="upper right")


interact(oscillator, frequency=(0.5, 5, 0.01), damping=(0, 1, 0.01))


# %%
def epidemic(contact=1.5, recovery=0.4):
    def rates(_, state):
        infections = contact * state[0] * state[1]
        return [-infections, infections - recovery * state[1]]

    well, ill = solve_ivp(rates, (0, 20), [0.99, 0.01], t_eval=t).y
    _, (left, right) = plt.subplots(1, 2, figsize=(10, 4))
    left.plot(t, well, t, ill)
    left.set(xlabel="days", ylabel="share")
    right.plot(well, ill, "k")
    right.plot(well[ill.argmax()], ill.max(), "ro")
    right.set(xlabel="susceptible", ylabel="infected")


interact(epidemic, contact=(0.5, 3, 0.01), recovery=(0.1, 1, 0.01))


# %%
def averages(skew=1.0, size=5):
    means = (np.random.default_rng(0).random((1000, size)) ** skew).mean(axis=1)
    plt.hist(means, bins=np.linspace(0, 1, 41), density=True, edgecolor="k")
    plt.axvline(means.mean(), color="r")
    plt.xlabel("mean of a sample")


interact(averages, skew=(0.5, 4, 0.01), size=(1, 30))
