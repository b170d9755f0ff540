//! Where a run happens: its two folders, as the supervisor finds them, and whose they are.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::other_user::OtherUser;
use super::private::{Namespaces, TemporaryFolder};
use super::scratch;
use super::wire::{Request, Setup};

pub struct Place {
    /// The grader's folder, which holds all the others.
    pub root: PathBuf,
    pub scratch: PathBuf,
    pub temporary: TemporaryFolder,
    pub user: Option<OtherUser>,
    namespaces: Option<Namespaces>,
    root_as_named: PathBuf,
    /// Where programs find `scratch`.
    scratch_as_seen: PathBuf,
    /// What the other user has been let read, so that the next run of the program costs nothing.
    shown: Vec<OsString>,
}

impl Place {
    pub fn enter(setup: &Setup) -> io::Result<Self> {
        let holder = setup.protection.holder.as_ref();
        let namespaces = holder
            .map(|holder| Namespaces::enter(holder, setup.temporary.as_ref(), setup.sharing))
            .transpose()?;
        let real = |path: &OsString| {
            namespaces.as_ref().map_or(path.into(), |namespaces| namespaces.real_place(path.as_ref()))
        };
        if let (Some(namespaces), Some(name)) = (&namespaces, &setup.scratch_at) {
            namespaces.show_at(&real(&setup.scratch), name.as_ref())?;
        }
        Ok(Self {
            scratch_as_seen: setup.scratch_at.as_ref().map_or_else(|| real(&setup.scratch), PathBuf::from),
            root: real(&setup.root),
            scratch: real(&setup.scratch),
            temporary: TemporaryFolder::new(real(&setup.temporary), namespaces.is_some()),
            user: setup.protection.other_user.then(OtherUser::for_this_process),
            root_as_named: setup.root.clone().into(),
            shown: Vec::new(),
            namespaces,
        })
    }

    pub fn set_apart(&self, setup: &Setup) -> io::Result<()> {
        self.namespaces.as_ref().map_or(Ok(()), |own| own.set_apart(setup.sharing, &setup.protection))
    }

    /// Readies the folders, turns the request's paths into those that hold in here, and returns the working folder.
    pub fn prepare(&mut self, request: &mut Request) -> io::Result<PathBuf> {
        let access = &mut request.access;
        let mut links = Default::default();
        if let Some(namespaces) = &self.namespaces {
            let searched: Vec<_> = std::env::split_paths(&request.search_path).collect();
            let named = access.readable.iter().chain(request.argv.first()).map(Path::new);
            links = namespaces
                .links_to(named.chain(searched.iter().map(PathBuf::as_path)).chain([&*self.root_as_named]));
            for path in access.readable.iter_mut().chain(&mut access.secrets).chain(&mut access.folder) {
                *path = namespaces.real_place(path.as_ref()).into();
            }
        }
        self.temporary.prepare(links)?;
        let folder = access.folder.as_ref().map_or_else(|| self.scratch_as_seen.clone(), PathBuf::from);
        if let Some(user) = self.user {
            if self.shown != access.readable {
                let ours = access.readable.iter().map(Path::new).filter(|path| path.starts_with(&self.root));
                ours.map(|path| if path.is_dir() { path } else { base::files::folder_of(path) })
                    .try_for_each(OtherUser::show)?;
                self.shown.clone_from(&access.readable);
            }
            user.lend(&folder).and_then(|()| user.lend(&self.temporary.path))?;
        }
        Ok(folder)
    }

    /// The space that the run's files take, counting no further than past `enough`.
    pub fn disk_used(&self, folder: &Path, enough: u64) -> u64 {
        scratch::size(folder, enough) + self.temporary.size(enough)
    }

    pub fn shared_memory(&self) -> u64 {
        self.namespaces.as_ref().map_or(0, Namespaces::shared_memory)
    }

    /// Removes what the run left, but for a working folder that is to be kept. Returns the space that it all took.
    pub fn tidy(&mut self, folder: &Path, request: &Request) -> io::Result<u64> {
        let enough = request.limits.disk;
        let in_folder =
            if request.keeps_files { scratch::size(folder, enough) } else { scratch::empty(folder)? };
        let in_temporary = self.temporary.size(enough);
        self.temporary.clean()?;
        if let Some(namespaces) = &self.namespaces {
            namespaces.remove_shared_objects()?;
        }
        if let Some(user) = self.user
            && request.access.folder.is_some()
        {
            user.take_back(folder)?;
        }
        Ok(in_folder + in_temporary)
    }
}
