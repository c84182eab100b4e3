import {iconButton} from './widgets.js';

const KEY = 'ocelli.theme';
const systemDark = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = () => (systemDark.matches ? 'dark' : 'light');

function apply() {
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? systemTheme();
}

/** Follows the system until the user chooses the other theme. */
export function startTheme() {
  apply();
  systemDark.addEventListener('change', apply);
}

export const themeButton = () => iconButton('theme', 'Switch between light and dark', () => {
  const other = document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';
  if (other === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, other);
  apply();
});
